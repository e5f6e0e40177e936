package dev.slipway.node.driver;

import static dev.slipway.node.Fixtures.soon;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Hub;
import dev.slipway.node.NodeSettings;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Check;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.health.HttpProbe;
import dev.slipway.node.health.Probe;
import dev.slipway.node.health.TcpProbe;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** One driver in a worker's beans, with a workspace. */
@Timeout(120)
public abstract class DriverCase {

    protected static final Duration LONG = Duration.ofSeconds(60);

    static {
        AvroBytes.trustGeneratedClasses();
    }

    @TempDir
    protected Path data;

    protected Hub hub;
    protected Driver driver;
    protected Workspace workspace;
    protected Launch launch;
    protected String listenHost = "127.0.0.1";
    protected Map<String, Map<String, String>> upstreams = Map.of("main-db", Map.of("sql", "127.0.0.1:5432"));
    protected Briefing briefing = Briefing.newBuilder().build();
    protected final List<Stage> stages = new ArrayList<>();
    protected final List<String> notes = new ArrayList<>();

    protected final Map<String, Integer> ports = new HashMap<>();
    private AnnotationConfigApplicationContext worker;

    /** The driver's class and those of its own beans. */
    protected abstract List<Class<?>> beans();

    /** Settings below {@code slipway.node}. */
    protected Map<String, String> settings() {
        return Map.of();
    }

    @BeforeEach
    void startWorker() throws IOException {
        hub = new Hub();
        var id = new GenerationId("e" + UUID.randomUUID(), "web", 0, 1);
        workspace = new Workspace(id, data.resolve("instances").resolve(id.toString()));
        restartWorker();
        driver.unavailable().ifPresent(why -> Tools.require(false, why));
    }

    @AfterEach
    void cleanUp() throws Exception {
        Optional<Execution> left = driver.adopt(workspace);
        if (left.isPresent()) {
            left.get().stop(Duration.ZERO);
        }
        new SecretFiles(workspace).remove();
        if (Files.exists(data.resolve("volumes"))) {
            driver.reclaim(data.resolve("volumes"));
        }
        driver.remove(workspace);
        worker.close();
        hub.close();
    }

    /** A new driver that knows only what is on the disk. */
    protected final void restartWorker() {
        if (worker != null) {
            worker.close();
        }
        worker = new AnnotationConfigApplicationContext();
        Map<String, Object> properties =
                new HashMap<>(Map.of("slipway.node.id", "test", "slipway.node.data-dir", data.toString()));
        properties.put("slipway.node.transfer.allowed-hosts", "127.0.0.1");
        settings().forEach((name, value) -> properties.put("slipway.node." + name, value));
        worker.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        worker.registerBean(
                NodeSettings.class,
                () -> Binder.get(worker.getEnvironment()).bindOrCreate("slipway.node", NodeSettings.class));
        worker.registerBean(Clock.class, Clock::systemUTC);
        worker.register(TransferConfiguration.class, Launcher.class);
        beans().forEach(worker::register);
        worker.refresh();
        driver = worker.getBean(Driver.class);
    }

    protected final <T> T bean(Class<T> type) {
        return worker.getBean(type);
    }

    protected final Execution run(Workload definition) throws Exception {
        prepare(definition);
        return start(definition, Map.of());
    }

    protected final void prepare(Workload definition) throws Exception {
        Files.createDirectories(workspace.folder());
        driver.prepare(workspace, definition, new Recorder());
    }

    protected final Execution start(Workload definition, Map<String, String> secrets) throws Exception {
        definition = Workload.newBuilder(definition)
                .setPorts(driver.ports(workspace, definition))
                .build();
        for (String name : definition.getPorts().keySet()) {
            ports.putIfAbsent(name, Fixtures.freePort());
        }
        Map<String, Path> volumes = new HashMap<>();
        for (String name : Volumes.of(definition)) {
            volumes.put(name, Files.createDirectories(data.resolve("volumes").resolve(name)));
        }
        launch = new Launch("test", workspace, definition, listenHost, ports, volumes, secrets, upstreams, briefing);
        try {
            return driver.start(launch, new Recorder());
        } catch (StepFailure e) {
            e.addSuppressed(new AssertionError("It printed: " + output()));
            throw e;
        }
    }

    protected final Preparation preparation() {
        return new Recorder();
    }

    protected final String output() {
        return Fixtures.contentOf(workspace.output().file(0));
    }

    protected final void awaitOutput(String text) {
        soon().untilAsserted(() -> assertThat(output()).contains(text));
    }

    protected final Endpoint published(String port) {
        return new Endpoint(listenHost, ports.get(port), false);
    }

    protected final Check probe(Workload service, Execution execution) {
        Endpoint endpoint = execution.endpoint("http", published("http"));
        HealthCheck health = service.getHealth();
        return check(
                health.getKind() == CheckKind.TCP
                        ? new TcpProbe(endpoint)
                        : new HttpProbe(endpoint, false, requireNonNullElse(health.getPath(), "/"), Map.of(), Set.of()),
                Duration.ofSeconds(10));
    }

    protected static Check check(Probe probe, Duration timeout) {
        return new Check(probe, timeout, LONG, LONG, 1);
    }

    private final class Recorder implements Preparation, TransferListener {

        @Override
        public CachedArtifact fetch(Source source) throws StepFailure, InterruptedException {
            return bean(Transfers.class).fetch(new Fetch(source, null, Access.ANY, Peers.NONE, LONG), this);
        }

        @Override
        public String credential() {
            return null;
        }

        @Override
        public Peers peers() {
            return Peers.NONE;
        }

        @Override
        public GenerationId id() {
            return workspace.id();
        }

        @Override
        public void saves(Saving saving) {}

        @Override
        public Requester requester() {
            return new Requester(workspace.id().environment(), false);
        }

        @Override
        public Turns.Turn awaitDownloadTurn(Source source) {
            return awaitDiskTurn();
        }

        @Override
        public void verified(String sha256) {
            assertThat(sha256).matches("[0-9a-f]{64}");
        }

        @Override
        public Turns.Turn awaitDiskTurn() {
            return new Turns(1).ask("test", this);
        }

        @Override
        public void enter(Stage stage, String message, Progress progress) {
            stages.add(stage);
            notes.add(message);
        }

        @Override
        public void progress(Progress progress) {
            assertThat(progress.getBytes()).isNotNegative();
        }

        @Override
        public void downloading(Progress progress) {
            progress(progress);
        }

        @Override
        public void verifying() {
            stages.add(Stage.VERIFYING);
        }

        @Override
        public void note(String message) {
            notes.add(message);
        }
    }
}
