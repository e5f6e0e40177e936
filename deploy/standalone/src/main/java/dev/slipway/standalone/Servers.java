package dev.slipway.standalone;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The main class for the commands that need the services' code. The launcher gives all others to the command line client. */
@Command(name = "slipway")
public final class Servers {

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Servers() {}

    public static void main(String[] args) {
        try {
            System.exit(commandLine(args.length == 0 ? "" : args[0]).execute(args));
        } catch (CannotRunException e) {
            System.err.println(e.getMessage());
            System.exit(CommandLine.ExitCode.SOFTWARE);
        }
    }

    /** It knows this one command, since the archive for nodes lacks the classes of some others. */
    static CommandLine commandLine(String name) {
        return ExtraSettings.allowedIn(new CommandLine(new Servers()).addSubcommand(command(name)))
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((fault, args) -> explainUsage(fault))
                .setExecutionExceptionHandler(Servers::explainFailure);
    }

    private static Object command(String name) {
        return switch (name) {
            case "node" -> new NodeCommand();
            case "service" -> new ServiceCommand();
            case "doctor" -> new DoctorCommand();
            case "load-bundle" -> new LoadBundleCommand();
            case "leave-cluster" -> new LeaveClusterCommand();
            default -> commandOfTheFullArchive(name);
        };
    }

    private static Object commandOfTheFullArchive(String name) {
        FullArchive.require("`slipway " + name + "`");
        return switch (name) {
            case "up" -> new UpCommand();
            case "gateway" -> new GatewayCommand();
            case "orchestrator" -> new OrchestratorCommand();
            case "backup" -> new BackupCommand();
            case "restore" -> new RestoreCommand();
            default -> throw new CannotRunException("There is no command '" + name + "'. See `slipway --help`.");
        };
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
