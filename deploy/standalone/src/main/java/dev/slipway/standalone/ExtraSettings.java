package dev.slipway.standalone;

import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.UnmatchedArgumentException;

/** Arguments such as {@code --slipway.orchestrator.lost-after=10s}, which go to the services as they are. */
@Command(
        footer = "%nAny setting can follow as --NAME=VALUE, for example%n  --logging.level.dev.slipway=debug"
                + "%nSLIPWAY_JAVA_OPTS holds options for the JVM.")
final class ExtraSettings {

    private static final Pattern NAME = Pattern.compile("--[a-z][a-z-]*\\.[^=]+");

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    /** Picocli pays no heed to an {@code @Unmatched} field of a mixin, so the commands that have this one are told. */
    static CommandLine allowedIn(CommandLine root) {
        for (CommandLine command : root.getSubcommands().values()) {
            command.setUnmatchedArgumentsAllowed(
                    command.getMixins().values().stream().anyMatch(ExtraSettings.class::isInstance));
        }
        return root;
    }

    Settings settings() {
        return of(command.commandLine());
    }

    /** Throws a usage error for an argument that is neither one of the command's options nor a setting. */
    static Settings of(CommandLine parsed) {
        Settings settings = Settings.NONE;
        for (String argument : parsed.getUnmatchedArguments()) {
            String[] parts = argument.split("=", 2);
            if (!NAME.matcher(parts[0]).matches()) {
                throw new UnmatchedArgumentException(parsed, List.of(parts[0]));
            }
            if (parts.length == 1) {
                throw new ParameterException(parsed, "Write this setting as " + argument + "=VALUE.");
            }
            settings = settings.with(parts[0].substring("--".length()), parts[1]);
        }
        return settings;
    }

    /** Refuses a setting that the command has to choose itself, since a value for it could not be honoured. */
    void refuse(Iterable<String> names) {
        for (String name : names) {
            if (settings().asMap().containsKey(name)) {
                throw new ParameterException(
                        command.commandLine(), "`%s` chooses %s itself.".formatted(command.qualifiedName(), name));
            }
        }
    }
}
