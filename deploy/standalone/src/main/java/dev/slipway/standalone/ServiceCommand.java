package dev.slipway.standalone;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.terminal.Shell;
import dev.slipway.standalone.systemd.Releases;
import dev.slipway.standalone.systemd.Service;
import dev.slipway.standalone.systemd.ServiceUser;
import dev.slipway.standalone.systemd.Systemd;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "service", description = "Run `up` or a node under systemd. It needs root, and stops no workload.")
final class ServiceCommand {

    @Spec
    CommandSpec command = CommandSpec.create();

    @Command(
            name = "install",
            description = {
                "Set a service up, or replace its options, and start it.",
                "  slipway service install up --expose 0.0.0.0:7443 --public-url URL",
                "  slipway service install node --join URL --invite TOKEN"
            })
    void install(
            @Option(
                            names = "--user",
                            paramLabel = "NAME",
                            description = "Default: the data folder's owner, else a new user slipway.")
                    @Nullable
                    String user,
            @Parameters(
                            paramLabel = "up|node OPTION",
                            arity = "1..*",
                            parameterConsumer = AllTheRest.class,
                            description =
                                    "As for that command. --data defaults to /var/lib/slipway-up or /var/lib/slipway.")
                    List<String> words)
            throws IOException, InterruptedException {
        ServiceArguments arguments = ServiceArguments.parse(words);
        var systemd = new Systemd(out());
        Path data = arguments.data();
        systemd.install(
                arguments.service(),
                Releases.add(home()),
                ServiceUser.of(data, user),
                data,
                arguments.join(),
                arguments.start());
        Releases.sweep();
        if (arguments.service() == Service.UP) {
            out().println("Commands reach it with its folder, as in: sudo slipway nodes invite NAME --data "
                    + Shell.quote(data.toString()));
        }
    }

    @Command(name = "upgrade", description = "Restart this machine's services with the release that runs this command.")
    void upgrade() throws IOException, InterruptedException {
        var systemd = new Systemd(out());
        if (systemd.installed().isEmpty()) {
            throw new CannotRunException("There is no service to upgrade. See `slipway service install --help`.");
        }
        Path release = Releases.add(home());
        if (systemd.installed().contains(Service.UP)) {
            FullArchive.require("Upgrading `up`");
        }
        for (Service service : systemd.installed()) {
            systemd.upgrade(service, release);
        }
        Releases.sweep();
    }

    @Command(name = "uninstall", description = "Stop and remove a service. Its data and its workloads stay.")
    void uninstall(@Parameters(paramLabel = "up|node") String name) throws IOException, InterruptedException {
        Service service = Service.named(name);
        new Systemd(out()).uninstall(service);
        Releases.sweep();
        out().printf(
                        "Removed %s. Its data stays, and its workloads run on until: systemctl stop '%1$s-*.scope'%n",
                        service.unit());
    }

    private PrintWriter out() {
        return command.commandLine().getOut();
    }

    private static Path home() {
        return Path.of(requireNonNull(System.getProperty("slipway.gateway.home"), "bin/slipway sets it"));
    }

    /** Options after the service's name are the service's own. */
    static final class AllTheRest implements IParameterConsumer {

        @Override
        @SuppressWarnings("JdkObsolete") // Picocli's choice.
        public void consumeParameters(Stack<String> arguments, ArgSpec parameter, CommandSpec command) {
            List<String> words = new ArrayList<>();
            while (!arguments.isEmpty()) {
                words.add(arguments.pop());
            }
            parameter.setValue(words);
        }
    }
}
