package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Lives through a short history with a real {@code slipway up}, and keeps its data folder, that of a linked node, and its answers. */
final class DataRecording {

    static final String ARCHIVE = "data.tar.gz";
    static final String NODE_ARCHIVE = "node.tar.gz";
    static final String ANSWERS = "answers.json";
    static final String SHOP = "/v1/environments/shop";
    static final String RETRY_KEY = "the first deployment";

    /** The recorded session has to be open still when the folder is next used. */
    static final String KEEP_SESSIONS = "--slipway.orchestrator.session-idle=36500d";

    private static final String CPU = "--cpu=1";
    private static final String MEMORY = "--memory=1Gi";

    /** Where Podman does not work, the node's status says why, with paths. */
    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";

    /** The log, RocksDB's notes for people, and what each start notes for backups. They name the machine's paths. */
    private static final Pattern LEFT_OUT =
            Pattern.compile("folders\\.json|slipway\\.log.*|LOG|LOG\\.old\\..*|OPTIONS-\\d+");

    private final Api api;
    private final List<String> routes = new ArrayList<>(List.of(SHOP, SHOP + "/versions", "/v1/tokens"));
    private final ObjectNode notes = JsonMapper.shared().createObjectNode();

    private DataRecording(Api api) {
        this.api = api;
    }

    static void writeTo(Path release) throws IOException, InterruptedException {
        assertThat(Files.readString(Path.of("/proc/sys/kernel/hostname")).strip())
                .as("the host name, which RocksDB writes into its tables; released/record hides the real one")
                .isEqualTo("localhost");
        try (Platform platform = Platform.start("recording", KEEP_SESSIONS, CPU, MEMORY, NO_CONTAINERS);
                Worker node = platform.link(CPU, MEMORY, NO_CONTAINERS)) {
            ObjectNode notes = new DataRecording(platform.api()).live(node);
            platform.stop();
            Files.createDirectories(release);
            Files.writeString(release.resolve(ANSWERS), notes.toPrettyString() + "\n");
            pack(platform.data(), release.resolve(ARCHIVE));
            pack(node.data(), release.resolve(NODE_ARCHIVE));
        }
    }

    /** An uploaded script that adds its release to a file on a volume, and prints all that the file then holds. */
    static Workload diary(Api api, String release) {
        String script = "cd state; echo %s >> diary; echo diary: $(cat diary); exec sleep 600\n".formatted(release);
        String digest = "sha256:"
                + HexFormat.of()
                        .formatHex(Unchecked.get(
                                () -> MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8))));
        api.put("/v1/blobs/" + digest, script).expect(201);
        return new Workload(
                "diary",
                Map.of(
                        "artifact", Map.of("blob", digest, "name", "diary.sh"),
                        "command", List.of("/bin/sh", "diary.sh"),
                        "node", "local",
                        "volumes", Map.of("state", "state"),
                        "health", Map.of("minUptime", "500ms")));
    }

    private ObjectNode live(Worker node) {
        Map<String, Object> grant = Map.of("subject", "ci", "role", "deploy", "environments", List.of("shop"));
        String token =
                api.post("/v1/tokens", grant).expect(201).json().path("token").asString();
        Api ci = api.withToken(token);
        String firstPlan = Workload.planAsJson(diary(ci, "one"));
        Workload second = diary(ci, "two");

        Deployment first = noted(ci.withHeader("Idempotency-Key", RETRY_KEY).post(SHOP + "/deployments", firstPlan))
                .succeeds();
        noted(ci.post(SHOP + "/deployments?message=Second", Workload.plan(second)))
                .succeeds();
        noted(ci.post(SHOP + "/deployments", Workload.plan(second, Workload.crashing("broken"))))
                .failsWith("EXITED");
        String session = SHOP + "/sessions/"
                + ci.post(SHOP + "/sessions").expect(201).json().path("id").asString();
        ci.put(
                        session + "/workloads/drafted",
                        Workload.script("drafted", "exit 0")
                                .with("lifecycle", "job")
                                .fields())
                .expect(200);
        routes.add(session);
        routes.addAll(TeamRecording.live(api, node, notes));
        await("it is healthy")
                .until(() -> api.read(SHOP).path("health").asString().equals("HEALTHY"));

        notes.put("token", token)
                .put("firstPlan", firstPlan)
                .put("firstId", first.id())
                .put("session", session);
        ObjectNode answers = notes.putObject("answers");
        routes.forEach(route -> answers.set(route, api.read(route)));
        return notes;
    }

    private Deployment noted(Reply accepted) {
        var deployment =
                new Deployment(api, accepted.expect(202).json().path("id").asString());
        routes.addAll(List.of(deployment.path(), deployment.path() + "/events"));
        return deployment;
    }

    private static void pack(Path data, Path archive) throws IOException, InterruptedException {
        removeTracesOfTheMachine(data);
        Program.system(
                "tar",
                "--owner=0",
                "--group=0",
                "--numeric-owner",
                "--sort=name",
                "-czf",
                archive.toString(),
                "-C",
                data.toString(),
                ".");
    }

    private static void removeTracesOfTheMachine(Path data) throws IOException {
        List<String> paths = List.of(
                Path.of("..").toRealPath() + "/",
                System.getProperty("java.home"),
                System.getProperty("user.home") + "/");
        try (Stream<Path> all = Files.walk(data)) {
            for (Path file : all.filter(path -> !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                    .toList()) {
                if (LEFT_OUT.matcher(file.getFileName().toString()).matches()) {
                    Files.delete(file);
                } else {
                    String content = Files.isSymbolicLink(file)
                            ? Files.readSymbolicLink(file).toString()
                            : Files.readString(file, ISO_8859_1);
                    assertThat(paths).as("paths of this machine in %s", file).noneMatch(content::contains);
                }
            }
        }
    }
}
