package dev.slipway.standalone;

import dev.slipway.gateway.GatewayApplication;
import dev.slipway.orchestrator.OrchestratorApplication;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The main class for the commands that need the services' code. The launcher gives all others to the command line client. */
@Command(
        name = "slipway",
        subcommands = {UpCommand.class, NodeCommand.class, DoctorCommand.class, LeaveClusterCommand.class})
public final class Servers {

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Servers() {}

    /** Returning leaves the JVM to the threads of whatever was started. */
    public static void main(String[] args) {
        int exitCode = commandLine().execute(args);
        if (exitCode != 0) {
            System.exit(exitCode);
        }
    }

    static CommandLine commandLine() {
        return ExtraSettings.allowedIn(new CommandLine(new Servers()))
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((fault, args) -> explainUsage(fault))
                .setExecutionExceptionHandler(Servers::explainFailure);
    }

    @Command(description = "Run one gateway against any Kafka and schema registry.")
    void gateway(@Mixin ExposeOptions expose, @Mixin ExtraSettings extra) {
        LoneService.run(
                "gateway", GatewayApplication.builder(), expose.settings().with(extra.settings()));
    }

    @Command(description = "Run one orchestrator against any Kafka and schema registry.")
    void orchestrator(@Mixin ExtraSettings extra) {
        LoneService.run("orchestrator", OrchestratorApplication.builder(), extra.settings());
    }

    private static int explainUsage(ParameterException fault) {
        CommandLine command = fault.getCommandLine();
        command.getErr().println(fault.getMessage());
        UnmatchedArgumentException.printSuggestions(fault, command.getErr());
        command.getErr().printf("See `%s --help`.%n", command.getCommandSpec().qualifiedName());
        return CommandLine.ExitCode.USAGE;
    }

    private static int explainFailure(Exception failure, CommandLine command, ParseResult parsed) {
        command.getErr().println(CannotRunException.explain(failure));
        return CommandLine.ExitCode.SOFTWARE;
    }
}
