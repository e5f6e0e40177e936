package dev.slipway.cli.command;

import dev.slipway.cli.terminal.Terminal;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = {
            "Print the script with which a shell completes commands.",
            "Add to ~/.bashrc or ~/.zshrc:  source <(slipway completion SHELL)"
        })
final class CompletionCommand implements Callable<Integer> {

    /** In zsh it would change how every alias is completed, and define one more. */
    private static final Pattern PICOCLIS_SET_UP =
            Pattern.compile("(?ms)\\A.*?^if \\[ -n \"\\$BASH_VERSION\" ].*?^fi$");

    private static final String BASH_SET_UP = """
            # Completion of slipway for bash, generated with picocli.
            shopt -s progcomp
            """;

    private static final String ZSH_SET_UP = """
            # Completion of slipway for zsh, generated with picocli.
            type compdef >/dev/null || { autoload -U compinit && compinit; }
            autoload -U +X bashcompinit && bashcompinit
            """;

    /** Picocli looks for a command's name anywhere, and so would take {@code logs -w gateway} for {@code gateway}. */
    private static final String BEGINS_WITH = """
            _slipway_begins_with() {
              local at=1 word
              for word in "$@"; do
                [ "$at" -lt "$COMP_CWORD" ] && [ "${COMP_WORDS[at]}" = "$word" ] || return 1
                at=$((at + 1))
              done
            }
            """;

    @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
    private Dialect dialect = Dialect.BASH;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = 103,
            description = "Show this help.")
    boolean help;

    private final Terminal terminal;
    private final Supplier<CommandLine> allCommands;

    CompletionCommand(Terminal terminal, Supplier<CommandLine> allCommands) {
        this.terminal = terminal;
        this.allCommands = allCommands;
    }

    @Override
    public Integer call() {
        CommandLine line = allCommands.get();
        for (ServerCommand server : ServerCommand.values()) {
            line.addSubcommand(server.word(), server.outline());
        }
        String script =
                PICOCLIS_SET_UP.matcher(AutoComplete.bash("slipway", line)).replaceFirst("");
        terminal.printVerbatim((dialect == Dialect.ZSH ? ZSH_SET_UP : BASH_SET_UP)
                + BEGINS_WITH
                + script.replace("if CompWordsContainsArray ", "if _slipway_begins_with "));
        return 0;
    }

    enum Dialect {
        BASH,
        ZSH;

        /** As it is typed, and so completed. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
