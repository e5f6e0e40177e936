package dev.slipway.system;

import static dev.slipway.system.DataRecording.SHOP;
import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Environment.Outcome;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Today's {@code slipway up} on the data folder that each release left behind. */
@SystemTest
@Order(3)
class ReleasedDataIT {

    private static final Path RELEASED = Path.of("../released");
    private static final JsonMapper JSON = JsonMapper.shared();

    @BeforeAll
    static void recordIfAsked() throws IOException, InterruptedException {
        String version = System.getProperty("slipway.record");
        if (version != null) {
            DataRecording.writeTo(RELEASED.resolve(version));
        }
    }

    static List<Path> releases() throws IOException {
        try (Stream<Path> entries = Files.list(RELEASED)) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }

    static List<Path> releasesWithALinkedNode() throws IOException {
        return releases().stream()
                .filter(release -> Files.exists(release.resolve(DataRecording.NODE_ARCHIVE)))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everythingIsWholeAndLifeGoesOn(Path release, Hub hub) {
        JsonNode notes = JSON.readTree(release.resolve(DataRecording.ANSWERS));
        try (Platform platform =
                Platform.startOn("released", data -> restore(release, data), DataRecording.KEEP_SESSIONS)) {
            Api ci = platform.api().withToken(notes.required("token").asString());
            var shop = new Environment(ci, "shop", hub);

            awaitDiary(ci, "one two two");
            await("it is healthy").until(() -> shop.health().equals("HEALTHY"));
            assertSameAnswers(notes.required("answers"), platform.api());

            Deployment retried = shop.accepted(ci.withHeader("Idempotency-Key", DataRecording.RETRY_KEY)
                    .post(SHOP + "/deployments", notes.required("firstPlan").asString()));
            assertThat(retried.id()).isEqualTo(notes.required("firstId").asString());

            shop.deploy(DataRecording.diary(ci, "three"));
            awaitDiary(ci, "one two two three");

            Deployment rollback = shop.accepted(ci.post(SHOP + "/rollback", Map.of("version", 1)))
                    .succeeds();
            awaitDiary(ci, "one two two three one");
            assertThat(ci.read(rollback.path() + "/events").findValuesAsString("stage"))
                    .as("the stages of an artifact that the node has in its cache")
                    .contains("RUNNING")
                    .doesNotContain("DOWNLOADING");

            shop.accepted(ci.post(notes.required("session").asString() + "/deploy"))
                    .succeeds();
            assertThat(shop.outcome()).isEqualTo(new Outcome("DEPLOYED", 5));
            assertThat(shop.instances("drafted")).hasSize(1);
            String blob = ci.read(SHOP + "/versions/1").findValue("blob").asString();
            assertThat(platform.api().get("/v1/blobs/" + blob).expect(200).text())
                    .contains("echo one");
            assertThat(platform.api().read("/v1/dead-letters").required("items"))
                    .isEmpty();
            assertThat(platform.data().resolve("logs/slipway.log")).content().doesNotContain("Skipped", "damaged");
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aVolumeThatHasVanishedIsWaitedFor(Path release, Hub hub) throws IOException {
        String volume = "node/volumes/shop/diary/0/state";
        Consumer<Path> withoutTheVolume = data -> {
            restore(release, data);
            Unchecked.get(() -> Files.move(data.resolve(volume), data.resolve("unmounted")));
        };
        try (Platform platform =
                Platform.startOn("released-unmounted", withoutTheVolume, DataRecording.KEEP_SESSIONS)) {
            var shop = new Environment(platform.api(), "shop", hub);
            await("the volume is missed")
                    .until(() -> shop.read().at("/volumes/0/state").asString("").equals("MISSING"));
            assertThat(platform.data().resolve(volume)).doesNotExist();

            Files.move(platform.data().resolve("unmounted"), platform.data().resolve(volume));

            awaitDiary(platform.api(), "one two two");
        }
    }

    @ParameterizedTest
    @MethodSource("releasesWithALinkedNode")
    void whatATeamHadSetUpAndBegunGoesOn(Path release, Hub hub) {
        JsonNode notes = JSON.readTree(release.resolve(DataRecording.ANSWERS));
        Instant opened = Instant.now();
        try (Platform platform = Platform.startOn("released-team", data -> restore(release, data));
                Worker node = Worker.startOn(
                        notes.required("node").asString(),
                        data -> unpack(release.resolve(DataRecording.NODE_ARCHIVE), data),
                        platform.api().url())) {
            Api api = platform.api();
            var underWay = new Deployment(api, notes.required("underWay").asString());
            var queued = new Deployment(api, notes.required("queued").asString());

            await("the canary awaits approval")
                    .untilAsserted(
                            () -> assertThat(underWay.read().path("awaiting").asString(""))
                                    .as("%s", underWay.read())
                                    .isEqualTo("APPROVAL"));
            awaitKeepers(node, "one", "two");
            assertThat(queued.state()).isEqualTo("QUEUED");
            api.post(underWay.path() + "/approve").expect(200);
            underWay.succeeds();
            queued.succeeds();
            awaitKeepers(node, "three");

            await("the schedule has run its job, which tests the secret")
                    .until(() -> api.read(TeamRecording.CHORES + "/runs")
                            .required("items")
                            .valueStream()
                            .filter(run -> run.path("state").asString().equals("SUCCEEDED"))
                            .anyMatch(run -> Instant.parse(
                                            run.required("scheduledFor").asString())
                                    .isAfter(opened)));

            assertJenkinsRedeploys(notes.required("jenkins"), platform.environment("follower", hub), hub);
            assertGitHubIsKnown(notes.required("github"), api);
            assertThat(api.read("/v1/dead-letters").required("items")).isEmpty();
        }
    }

    /** Exactly these releases run on the node, each with the secret. */
    private static void awaitKeepers(Worker node, String... releases) {
        await("the node runs " + List.of(releases))
                .untilAsserted(() -> assertThat(node.workloads().map(Program::variablesOf))
                        .filteredOn(variables -> variables.containsKey("RELEASE"))
                        .allSatisfy(
                                variables -> assertThat(variables).containsEntry("PASSWORD", TeamRecording.PASSWORD))
                        .extracting(variables -> variables.get("RELEASE"))
                        .containsExactlyInAnyOrder(releases));
    }

    private static void assertJenkinsRedeploys(JsonNode hook, Environment follower, Hub hub) {
        Function<String, String> archive =
                build -> hub.serveAt("/job/app/job/main/" + build + "/artifact/app.zip", Builds.zip(build, 0))
                        .url();
        follower.deploy(Workload.script("app", "exec sleep 600")
                .with("artifact", Map.of("url", archive.apply("lastSuccessfulBuild"), "follow", "app")));
        byte[] login = ("ci:" + hook.required("secret").asString()).getBytes(UTF_8);

        JsonNode answer = new Api(follower.api().url())
                .withHeader("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
                .post(
                        hook.required("path").asString(),
                        Map.of("build", Builds.finishedInJenkins(1, archive.apply("1"))))
                .expect(202)
                .json();

        new Deployment(follower.api(), answer.requiredAt("/deployments/0/id").asString()).succeeds();
    }

    /** A signature needs the secret itself, where Jenkins's login needs only its digest. */
    private static void assertGitHubIsKnown(JsonNode hook, Api api) {
        byte[] signature = Unchecked.get(() -> {
            var mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(hook.required("secret").asString().getBytes(UTF_8), mac.getAlgorithm()));
            return mac.doFinal("{}".getBytes(UTF_8));
        });
        Api github = new Api(api.url())
                .withHeader("X-GitHub-Event", "ping")
                .withHeader("X-Hub-Signature-256", "sha256=" + HexFormat.of().formatHex(signature));

        github.post(hook.required("path").asString(), Map.of()).expect(202);
        github.post(hook.required("path").asString(), Map.of("zen", "unsigned")).expect(401);
    }

    private static void unpack(Path archive, Path folder) {
        Unchecked.get(() -> {
            Program.system("tar", "--no-same-owner", "-xf", archive.toString(), "-C", folder.toString());
            return null;
        });
    }

    /** The ports that the folder remembers may be taken here, so it gets others, as its owner could give it. */
    private static void restore(Path release, Path data) {
        unpack(release.resolve(DataRecording.ARCHIVE), data);
        Unchecked.get(() -> {
            Path file = data.resolve("installation.json");
            var installation = (ObjectNode) JSON.readTree(file);
            List.of("kafkaPort", "controllerPort", "registryPort")
                    .forEach(port -> installation.put(port, Program.freePort()));
            return Files.writeString(file, installation.toString());
        });
    }

    private static void awaitDiary(Api api, String releases) {
        await("the workload has started and found its volume")
                .untilAsserted(
                        () -> assertThat(api.get(SHOP + "/logs").text()).contains("| diary: " + releases + "\n"));
    }

    private static void assertSameAnswers(JsonNode recorded, Api api) {
        // These tell of the processes that run now, and of what they have written.
        ((ObjectNode) recorded.required(SHOP)).remove(List.of("instances", "revision", "updatedAt"));
        recorded.required(SHOP).path("volumes").forEach(volume -> ((ObjectNode) volume).remove("bytes"));
        recorded.properties()
                .forEach(answer -> assertHolds(api.read(answer.getKey()), answer.getValue(), answer.getKey()));
    }

    /** Today's answer may have more fields than the recorded one, and nothing else may differ. */
    private static void assertHolds(JsonNode now, JsonNode then, String path) {
        if (then.isObject()) {
            then.properties()
                    .forEach(field ->
                            assertHolds(now.path(field.getKey()), field.getValue(), path + " " + field.getKey()));
        } else if (then.isArray()) {
            assertThat(now).as(path).hasSameSizeAs(then);
            for (int index = 0; index < then.size(); index++) {
                assertHolds(now.path(index), then.path(index), path + "[" + index + "]");
            }
        } else if (path.endsWith(" error message")) {
            assertThat(withoutOutput(now)).as(path).isEqualTo(withoutOutput(then));
        } else {
            assertThat(now).as(path).isEqualTo(then);
        }
    }

    /** Output is kept for a week, and a recording for ever. */
    private static String withoutOutput(JsonNode message) {
        return message.asString().replaceFirst("(?s)\nLast output:\n.*", "");
    }
}
