package dev.slipway.node;

import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.Loopback;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** What many of the node's tests need. */
public final class Fixtures {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    public static final Port DYNAMIC_PORT = new Port(null, null, Protocol.TCP, null);

    private Fixtures() {}

    /** Settings with their defaults, given names and values in turn. */
    public static NodeSettings settings(Path dataFolder, String... more) {
        Map<String, String> values = new HashMap<>(Map.of("node.id", "test", "node.data-dir", dataFolder.toString()));
        for (int i = 0; i < more.length; i += 2) {
            values.put("node." + more[i], more[i + 1]);
        }
        return new Binder(new MapConfigurationPropertySource(values)).bindOrCreate("node", NodeSettings.class);
    }

    /** A service that counts as up at once. */
    public static Workload.Builder workload() {
        return Workload.newBuilder()
                .setName("web")
                .setStopTimeoutMillis(5000)
                .setHealth(new HealthCheck(
                        CheckKind.NONE, null, null, 30_000L, 0L, false, Map.of(), List.of(), null, null, null));
    }

    public static Workload.Builder shell(String script) {
        return workload().setCommand(List.of("sh", "-c", script));
    }

    public static Workload.Builder webApp(Artifact artifact) {
        return workload()
                .setArtifact(artifact)
                .setPorts(Map.of("http", Fixtures.DYNAMIC_PORT))
                .setHealth(new HealthCheck(
                        CheckKind.HTTP, "http", "/", 30_000L, 0L, false, Map.of(), List.of(), null, null, null));
    }

    public static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(10)).pollInSameThread().atMost(Duration.ofSeconds(60));
    }

    public static int freePort() {
        return Loopback.freePort();
    }

    /** The living processes whose command line holds this text. */
    public static List<ProcessHandle> processesWith(String text) {
        return ProcessHandle.allProcesses()
                .filter(process -> contentOf(Path.of("/proc/" + process.pid() + "/cmdline"))
                        .contains(text))
                .toList();
    }

    /** The files below a folder that hold this text. */
    public static List<Path> filesWith(String text, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> contentOf(file).contains(text)).toList();
        }
    }

    /** Nothing, if it cannot be read. */
    public static String contentOf(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }
}
