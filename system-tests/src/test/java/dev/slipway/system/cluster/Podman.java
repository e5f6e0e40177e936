package dev.slipway.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.containers.wait.strategy.WaitStrategyTarget;
import org.testcontainers.utility.TestcontainersConfiguration;

/**
 * A Podman with storage and a socket of its own, for Testcontainers. Its images are built from this machine's files, so
 * nothing is pulled unless SLIPWAY_TEST_KAFKA_IMAGE names an image, such as {@code apache/kafka:4.1.0}.
 */
final class Podman implements AutoCloseable {

    static final String SLIPWAY_IMAGE = "localhost/slipway";

    private static final String BASE_IMAGE = "localhost/base";
    private static final String KAFKA_IMAGE = "localhost/kafka";

    /** Testcontainers tidies up as the JVM ends, so the service lasts until then: until its standard input closes. */
    private static final String SERVE = """
            podman system service --time=0 "unix://$1" &
            read -r _
            kill $!
            podman rm --all --force --time=0
            rm -rf "$2"
            """;

    private final Path folder = Program.newFolder("podman");

    /** The paths of sockets must be short. */
    private final Path sockets = Files.createTempDirectory("podman");

    private final Command podman;

    Podman() throws IOException {
        Tools.find("runc");
        Tools.find("busybox");
        Tools.require(
                Boolean.parseBoolean(System.getenv("TESTCONTAINERS_RYUK_DISABLED")),
                "This test needs TESTCONTAINERS_RYUK_DISABLED=true, which Maven sets");
        Map<String, String> variables = new HashMap<>();
        variables.put("CONTAINERS_CONF", write("containers.conf", """
                [containers]
                default_ulimits = ["nofile=16384:16384", "nproc=4096:4096"]
                log_driver = "k8s-file"
                netns = "host"
                [engine]
                runtime = "runc"
                cgroup_manager = "cgroupfs"
                events_logger = "file"
                lock_type = "file"
                tmp_dir = "%s/tmp"
                [network]
                network_config_dir = "%s/networks"
                """.formatted(sockets, folder)));
        variables.put("CONTAINERS_STORAGE_CONF", write("storage.conf", """
                [storage]
                driver = "overlay"
                graphroot = "%1$s/storage"
                rootless_storage_path = "%1$s/storage"
                runroot = "%2$s/run"
                [storage.options.overlay]
                skip_mount_home = "true"
                """.formatted(folder, sockets)));
        podman = Command.of(folder, "podman").with(variables);
        Run trial = podman.start("images").awaitExit();
        Tools.require(trial.exitCode() == 0, "Podman does not work here: " + trial.output());

        Path socket = sockets.resolve("api");
        Run service = Command.of(folder, "sh").with(variables).start("-c", SERVE, "serve", socket, sockets);
        service.awaitWhileAlive("Podman listens", () -> Files.exists(socket));
        Properties testcontainers = TestcontainersConfiguration.getInstance().getUserProperties();
        testcontainers.setProperty("tc.host", "unix://" + socket);
        testcontainers.setProperty("checks.disable", "true");
    }

    /** With the archive's own Containerfile, on a base of BusyBox and this JVM. */
    void buildSlipwayImage() throws IOException {
        String javaHome = System.getProperty("java.home");
        try (var script = Podman.class.getResourceAsStream("/base-image.sh")) {
            Files.copy(script, folder.resolve("base-image.sh"));
        }
        Command.of(folder, "sh").run("base-image.sh", javaHome, "base.tar");
        podman.run("import", "--change=ENV=PATH=/bin:" + javaHome + "/bin", "base.tar", BASE_IMAGE);
        Files.delete(folder.resolve("base.tar"));
        build(SLIPWAY_IMAGE, Program.installed("deploy/image/Containerfile"), Program.installed("."));
    }

    /** The official one if it can be pulled. Else one that also has Java on its PATH and Kafka in /opt/kafka/libs. */
    String kafkaImage() throws IOException {
        String chosen = System.getenv().getOrDefault("SLIPWAY_TEST_KAFKA_IMAGE", "docker.io/apache/kafka:4.1.0");
        if (!chosen.equals("local") && podman.start("pull", chosen).awaitExit().exitCode() == 0) {
            return chosen;
        }
        Path context = Files.createDirectories(folder.resolve("kafka"));
        Files.writeString(context.resolve("Containerfile"), """
                FROM %s
                USER root
                RUN mkdir /opt/kafka && ln -s /opt/slipway/lib/server /opt/kafka/libs
                USER 1000
                """.formatted(SLIPWAY_IMAGE));
        build(KAFKA_IMAGE, context.resolve("Containerfile"), context);
        return KAFKA_IMAGE;
    }

    /** It shares the machine's network, and so must listen on loopback alone. */
    static GenericContainer<?> container(String image, Predicate<WaitStrategyTarget> isReady) {
        return new GenericContainer<>(image)
                .waitingFor(new AbstractWaitStrategy() {
                    @Override
                    protected void waitUntilReady() {
                        Patience.await(image + " is ready")
                                .pollInterval(Duration.ofSeconds(1))
                                .failFast(() -> assertThat(waitStrategyTarget.isRunning())
                                        .as(waitStrategyTarget::getLogs)
                                        .isTrue())
                                .until(() -> isReady.test(waitStrategyTarget));
                    }
                })
                .withNetworkMode("host")
                .withImagePullPolicy(name -> false);
    }

    @Override
    public void close() {
        podman.run("rm", "--all", "--force", "--volumes", "--time=0");
        podman.run("rmi", "--all", "--force");
    }

    private void build(String name, Path containerfile, Path context) {
        podman.run(
                "build",
                "--pull=never",
                "--network=host",
                "--layers=false",
                "--build-arg=BASE=" + BASE_IMAGE,
                "--file=" + containerfile,
                "--tag=" + name,
                context.normalize());
    }

    private String write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }
}
