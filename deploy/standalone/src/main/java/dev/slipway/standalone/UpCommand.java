package dev.slipway.standalone;

import dev.slipway.cli.Slipway;
import dev.slipway.embedded.Accounts;
import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.embedded.Loopback;
import dev.slipway.gateway.GatewayApplication;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.node.NodeApplication;
import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.trust.Pin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The three services, a broker and a registry in this JVM. */
@Command(
        name = "up",
        description =
                "Run all of Slipway in one process, with a node named local. Without --expose it stays on loopback.",
        sortOptions = false)
final class UpCommand implements Callable<Integer> {

    static final String NODE = "local";

    static final String STOP_WORKLOADS = "slipway.node.stop-workloads-on-exit";

    private static final int LAST_PORT = 65_535;
    private static final String READINESS = "management.endpoint.health.group.readiness.";

    @Parameters(arity = "0..1", paramLabel = "PLAN", description = "A plan to deploy once everything is ready.")
    @Nullable
    Path plan;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where everything is kept. Default: $SLIPWAY_DATA, else ~/.local/share/slipway.")
    Path data = DataFolder.byDefault(System.getenv());

    @Option(names = "--port", paramLabel = "N", description = "The API's port, or 0 for any free one. Default: 7480.")
    int port = 7480;

    @Mixin
    ExposeOptions expose = new ExposeOptions();

    @Mixin
    NodeOptions node = new NodeOptions();

    @Mixin
    ExtraSettings extra = new ExtraSettings();

    /** Of the installation's key, once the gateway has started. */
    @SuppressWarnings("NullAway.Init")
    private volatile Supplier<Pin> pin;

    private final BackupSupport backups = new BackupSupport();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = expose.settings().with(extra.settings());
        if (plan != null && (!Files.isReadable(plan) || Files.isDirectory(plan))) {
            throw new CannotRunException("Expected a plan file at " + plan + " and found none that can be read.");
        }
        if (port < 0 || port > LAST_PORT) {
            throw new CannotRunException("Expected a port from 0 to %d and found %d.".formatted(LAST_PORT, port));
        }
        try (DataFolder folder = DataFolder.claim(data)) {
            Optional<Exposure> exposure = Exposure.of(settings);
            var connection = new ConnectionFile(folder.root());
            UpStores.requirePresent(folder.root());
            var disk = new Disk(folder.root());
            if (!disk.hasRoom()) {
                System.out.println("Slipway cannot start yet: " + disk.describe() + ".");
                disk.awaitRoom();
            }
            Installation installation = Installation.prepare(folder.root(), port == 0 ? Loopback.freePort() : port);
            Settings wiring = wiring(folder, installation);
            extra.refuse(wiring.with("server.port", port)
                    .with("server.address", Loopback.HOST)
                    .asMap()
                    .keySet());

            var process = new Foreground(
                    folder,
                    settings,
                    Boolean.parseBoolean(
                                    settings.asMap().getOrDefault(STOP_WORKLOADS, Boolean.toString(exposure.isEmpty())))
                            ? "Stopping Slipway and its workloads. The next `slipway up` brings them back."
                            : "Stopping Slipway. Its workloads go on running.");
            process.say("Starting Slipway in " + folder.root());
            var watch = new NodeWatch(installation, NODE);
            start(process, folder, disk, installation, wiring, exposure);
            process.parts().awaitStarted();
            process.start("support for backups", () -> backups.start(folder.root()));
            process.parts().awaitStarted();
            watch.await(process);
            process.start("connection file", () -> connection.publish(installation));
            process.parts().awaitStarted();
            welcome(process, folder, installation);
            exposure.ifPresent(exposed -> exposed.describe(pin.get()).forEach(process::say));
            if (plan != null) {
                deploy(plan, installation);
            }
            process.sayToAPerson(() -> List.of("Press Ctrl-C to stop."));
            process.parts().awaitFailure();
        }
        return 1;
    }

    private static Settings wiring(DataFolder folder, Installation installation) {
        return installation
                .wiring()
                .with("slipway.gateway.admin-token", installation.token())
                .with("slipway.gateway.data-dir", folder.resolve("gateway"))
                .with("slipway.orchestrator.data-dir", folder.resolve("orchestrator"))
                .with("slipway.node.data-dir", folder.resolve("node"))
                .with("slipway.node.id", NODE);
    }

    private void start(
            Foreground process,
            DataFolder folder,
            Disk disk,
            Installation installation,
            Settings wiring,
            Optional<Exposure> exposure) {
        Accounts accounts = installation.accounts();
        var readiness = new Readiness(disk);
        Supplier<EmbeddedBroker> broker = () -> EmbeddedBroker.start(
                folder.resolve("kafka"), installation.kafkaPort(), installation.controllerPort(), accounts);
        process.start("broker", () -> SupervisedBroker.start(broker, disk, process));
        process.start(
                "schema registry",
                () -> EmbeddedRegistry.start(folder.resolve("registry"), installation.registryPort(), accounts));
        process.startService(
                "orchestrator",
                () -> OrchestratorApplication.builder().listeners(backups, event -> {
                    if (event instanceof ApplicationReadyEvent ready) {
                        readiness.follow(ready.getApplicationContext());
                    }
                }),
                wiring
                        // It has a web server only for probes.
                        .with("spring.main.web-application-type", "none")
                        .with("slipway.orchestrator.instance-id", NODE)
                        .with("slipway.orchestrator.standby-replicas", 0));
        process.startService(
                "gateway",
                () -> GatewayApplication.builder()
                        .listeners(backups)
                        .initializers(context -> context.getBeanFactory().registerSingleton(Readiness.NAME, readiness))
                        .listeners(event -> {
                            if (event instanceof ApplicationReadyEvent ready) {
                                pin = () -> ready.getApplicationContext()
                                        .getBean(InstallationKey.class)
                                        .pin();
                            }
                        }),
                wiring.with("server.port", installation.port())
                        .with(READINESS + "include", "readinessState,gateway," + Readiness.NAME)
                        .with(READINESS + "show-details", "always")
                        // Its node runs processes, so its loopback is no further from a receiver than from a plan.
                        .with("slipway.node.allow-processes", true)
                        .with("slipway.gateway.blob-dir", folder.resolve("blobs")));
        process.startService(
                "node",
                () -> NodeApplication.builder()
                        .listeners(backups)
                        .properties(exposure.flatMap(Exposure::address)
                                .map(address -> Map.<String, Object>of("slipway.node.advertise-host", address))
                                .orElse(Map.of())),
                wiring.with(node.settings())
                        .with("slipway.node.secrets-dir", folder.resolve("secrets"))
                        .with("slipway.node.allow-processes", true)
                        .with(STOP_WORKLOADS, exposure.isEmpty()));
    }

    private static void welcome(Foreground process, DataFolder folder, Installation installation) {
        process.say("Slipway is ready at " + installation.url());
        process.sayToAPerson(() -> List.of(
                "  Open   "
                        + Slipway.signInLink(installation.url(), installation.token())
                                .orElse(installation.url()),
                "         The link works once, within minutes. `slipway dashboard` prints another."));
        process.say("  Token  " + folder.resolve("connection.json"));
        process.say("  Log    " + process.logFile());
        if (!Slipway.findsByItself(System.getenv(), installation.url())) {
            process.say("  For other commands, give --data or set SLIPWAY_DATA to " + folder.root());
        }
    }

    /** The client says how it went. A plan that fails is no reason to take the platform down. */
    private static void deploy(Path plan, Installation installation) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("SLIPWAY_URL", installation.url());
        environment.put("SLIPWAY_TOKEN", installation.token());
        Slipway.run(environment, "deploy", "--", plan.toString());
    }
}
