package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.terminal.Input;
import dev.slipway.cli.terminal.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Finds the command that the user asked for, runs it, and turns what goes wrong into a message and an exit code. */
public final class Commands {

    private static final int FAILED = 1;
    private static final int MISUSED = 2;

    /** A stray argument to these may be a secret or a token, and so is not repeated. */
    private static final Set<String> TAKING_SECRETS = Set.of("secret", "login", "notifications");

    private Commands() {}

    public static int execute(Map<String, String> environment, Terminal terminal, Input input, String... args) {
        Context context = new Context(environment, terminal, input);
        Map<String, Supplier<Object>> commands = commands(context);
        // Reading a command's annotations takes time, so only the one that was asked for is built.
        boolean known = args.length > 0 && commands.containsKey(args[0]);
        if (known) {
            commands.keySet().retainAll(Set.of(args[0]));
        }
        CommandLine line = commandLine(commands);
        StringWriter help = new StringWriter();
        line.setOut(new PrintWriter(help))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setParameterExceptionHandler(
                        (misuse, unused) -> explain(misuse, terminal, known && TAKING_SECRETS.contains(args[0])))
                .setExecutionExceptionHandler((failure, unused, parsed) -> report(failure, context));
        int code = line.execute(args.length == 0 ? new String[] {"--help"} : args);
        if (!help.toString().isEmpty()) {
            terminal.printVerbatim(help.toString());
        }
        terminal.setFarewell(List.of());
        return code;
    }

    private static CommandLine commandLine(Map<String, Supplier<Object>> commands) {
        CommandLine line = new CommandLine(CommandSpec.create().name("slipway"));
        line.getCommandSpec().mixinStandardHelpOptions(true).versionProvider(() ->
                new String[] {"slipway " + version()});
        List<String> footer = new ArrayList<>(List.of("", "Servers:"));
        for (ServerCommand server : ServerCommand.values()) {
            footer.add(server.helpLine());
        }
        footer.addAll(List.of("", "Start with 'slipway up examples/hello.yaml'. Each command has --help."));
        line.getCommandSpec()
                .usageMessage()
                .description("Deploys plans to nodes, and tells the truth about how it goes.", "")
                .synopsisSubcommandLabel("COMMAND")
                .commandListHeading("%nCommands:%n")
                .footer(footer.toArray(new String[0]));
        commands.forEach((name, command) -> line.addSubcommand(name, command.get()));
        line.getSubcommands().values().forEach(Commands::layOutHelp);
        return line;
    }

    private static Map<String, Supplier<Object>> commands(Context context) {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("init", () -> new InitCommand(context));
        commands.put("validate", () -> new ValidateCommand(context));
        commands.put("deploy", () -> new DeployCommand(context));
        commands.put("import", () -> new ImportCommand(context));
        commands.put("status", () -> new StatusCommand(context));
        commands.put("watch", () -> new WatchCommand(context));
        commands.put("dashboard", () -> new DashboardCommand(context));
        commands.put("logs", () -> new LogsCommand(context));
        commands.put("approve", () -> new ApproveCommand(context));
        commands.put("cancel", () -> new CancelCommand(context));
        commands.put("history", () -> new HistoryCommand(context));
        commands.put("rollback", () -> new RollbackCommand(context));
        commands.put("resume", () -> new ResumeCommand(context));
        commands.put("promote", () -> new PromoteCommand(context));
        commands.put("lock", () -> new LockCommand(context));
        commands.put("unlock", () -> new UnlockCommand(context));
        commands.put("restart", () -> new RestartCommand(context));
        commands.put("scale", () -> new ScaleCommand(context));
        commands.put("run", () -> new RunCommand(context));
        commands.put("runs", () -> new RunsCommand(context));
        commands.put("exec", () -> new ExecCommand(context));
        commands.put("forward", () -> new ForwardCommand(context));
        commands.put("top", () -> new TopCommand(context));
        commands.put("destroy", () -> new DestroyCommand(context));
        commands.put("bundle", () -> new BundleCommand(context));
        commands.put("volumes", () -> new VolumesCommand(context));
        commands.put("volume", () -> new VolumeCommand(context));
        commands.put("secret", () -> new SecretCommand(context));
        commands.put("session", () -> new SessionCommand(context));
        commands.put("announce", () -> new AnnounceCommand(context));
        commands.put("hook", () -> new HookCommand(context));
        commands.put("notifications", () -> new NotificationsCommand(context));
        commands.put("audit", () -> new AuditCommand(context));
        commands.put("nodes", () -> new NodesCommand(context));
        commands.put("token", () -> new TokenCommand(context));
        commands.put("login", () -> new LoginCommand(context));
        commands.put("logout", () -> new LogoutCommand(context));
        commands.put("dead-letters", () -> new DeadLettersCommand(context));
        commands.put(
                "completion", () -> new CompletionCommand(context.terminal(), () -> commandLine(commands(context))));
        return commands;
    }

    private static void layOutHelp(CommandLine command) {
        command.getCommandSpec()
                .usageMessage()
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .synopsisSubcommandLabel("[COMMAND]")
                .parameterListHeading("%n")
                .optionListHeading("%n")
                .commandListHeading("%nCommands:%n");
        command.getSubcommands().values().forEach(Commands::layOutHelp);
    }

    private static int explain(ParameterException misuse, Terminal terminal, boolean mayHoldSecret) {
        String message = misuse.getMessage();
        if (misuse instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String stray = mayHoldSecret
                    ? "(not repeated, since it may be a secret)"
                    : "'" + unmatched.getUnmatched().get(0) + "'";
            String unexpected = mayHoldSecret ? "did not expect an argument " : "did not expect ";
            message = (unmatched.isUnknownOption() ? "unknown option " : unexpected)
                    + stray
                    + (misuse.getCommandLine().getCommandName().matches("run|exec")
                            ? "; if it belongs to the command, put -- before that"
                            : unmatched.getSuggestions().stream()
                                    .findFirst()
                                    .map(nearest -> "; did you mean '" + nearest + "'?")
                                    .orElse(""));
        }
        terminal.note("slipway: " + message + "\nSee '"
                + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return MISUSED;
    }

    private static int report(Exception failure, Context context) throws Exception {
        if (!(failure instanceof CommandFailedException)) {
            throw failure;
        }
        context.terminal().note("slipway: " + failure.getMessage());
        if (context.wantsJson()) {
            context.printJson(
                    failure instanceof RefusedException refused
                            ? refused.problem()
                            : Json.object().with("title", "The command failed").with("detail", failure.getMessage()));
        }
        return FAILED;
    }

    private static String version() {
        return Objects.requireNonNullElse(Commands.class.getPackage().getImplementationVersion(), "(not packaged)");
    }
}
