package dev.slipway.cli.command;

import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * The commands that the launcher gives to another program, as far as help and completion need them. {@code FirstStepsIT}
 * compares the options with that program's.
 */
enum ServerCommand {
    UP(
            "Run all of Slipway on this machine, and deploy a plan.",
            Shared.EXPOSE + Shared.NODE + "--data=PATH --port=N PATH"),
    NODE("Run a node worker.", Shared.NODE + "--data=PATH --id=ID --join=PATH --invite=TOKEN --join-only"),
    GATEWAY("Run a gateway.", Shared.EXPOSE),
    ORCHESTRATOR("Run an orchestrator.", ""),
    SERVICE("Set up `up` or a node under systemd.", ""),
    BACKUP("Copy a running `up` into one file.", "--data=PATH PATH"),
    RESTORE("Bring a backup back, here or into a cluster.", "--data=PATH PATH"),
    DOCTOR("Tell what this machine can run, and what to install.", ""),
    LOAD_BUNDLE("Put a bundle's artifacts into a node's cache.", "--data=PATH PATH"),
    LEAVE_CLUSTER("Let a folder join another cluster.", "PATH");

    private final String summary;
    private final String options;

    ServerCommand(String summary, String options) {
        this.summary = summary;
        this.options = options;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String helpLine() {
        return "  " + word() + " ".repeat(14 - word().length()) + summary;
    }

    CommandSpec outline() {
        CommandSpec command = withOptions(options);
        if (this == SERVICE) {
            command.addSubcommand(
                            "install",
                            withOptions("--user=NAME")
                                    .addSubcommand("up", UP.outline())
                                    .addSubcommand("node", NODE.outline()))
                    .addSubcommand("upgrade", withOptions(""))
                    .addSubcommand(
                            "uninstall",
                            withOptions("")
                                    .addSubcommand("up", withOptions(""))
                                    .addSubcommand("node", withOptions("")));
        }
        return command;
    }

    private static CommandSpec withOptions(String options) {
        CommandSpec command = CommandSpec.create();
        for (String option : ("--help " + options).split(" ")) {
            if (option.equals("PATH")) {
                command.addPositional(PositionalParamSpec.builder()
                        .index("0")
                        .paramLabel(option)
                        .type(Path.class)
                        .build());
                continue;
            }
            String[] parts = option.split("=");
            OptionSpec.Builder builder = OptionSpec.builder(parts[0]);
            if (parts.length > 1) {
                builder.paramLabel(parts[1]).type(parts[1].equals("PATH") ? Path.class : String.class);
            }
            command.addOption(builder.build());
        }
        return command;
    }

    private static final class Shared {
        static final String EXPOSE = "--expose=ADDRESS --public-url=URL --certificate=PATH --certificate-key=PATH ";
        static final String NODE = "--label=LABEL --cpu=CORES --memory=SIZE ";
    }
}
