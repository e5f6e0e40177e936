package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static dev.slipway.system.harness.Workload.script;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Downstream;
import dev.slipway.system.harness.Downstream.Message;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What docs/topics.md promises, seen through Confluent's client. On a platform of its own, whose log it compacts. */
@SystemTest
@Order(3)
class PublicTopicsIT {

    private static final String DEPLOYMENTS = "slipway.deployment-status";
    private static final String ENVIRONMENTS = "slipway.environment-status";
    private static final String NODES = "slipway.node-status";
    private static final String STAGES = "slipway.stage-events";
    private static final List<String> PUBLIC = List.of(DEPLOYMENTS, ENVIRONMENTS, NODES, STAGES);

    private static final List<String> PRIVATE_WORDS =
            List.of("hush-user", "hush-password", "hush-query", "hush-env", "hush-file", "hush-arg", "hush-output");

    @AutoClose
    private static Platform platform;

    private static Downstream downstream;
    private static Environment shop;
    private static Deployment succeeded;
    private static Deployment notFound;
    private static Deployment crashed;
    private static List<Message> published;

    @BeforeAll
    static void deployPlansFullOfPrivateWords(Hub hub) {
        Downstream.requireClient();
        platform = Platform.start("topics");
        downstream = new Downstream(platform);
        shop = platform.newEnvironment(hub);

        HubFile file = hub.serve(Builds.zip("1", 256 * Builds.KIB)).throttledTo(256 * Builds.KIB);
        succeeded = shop.deploy(withPrivateWords(shop.app("web", file), file.url()));
        notFound = platform.newEnvironment(hub).submit(withPrivateWords(job("true"), hub.url("/gone.zip")));
        crashed = platform.newEnvironment(hub)
                .submit(withPrivateWords(job("printf '%s-output %s\\n' hush \"$WORD\"; exit 17"), file.url()));
        notFound.failsWith("ARTIFACT_NOT_FOUND");
        crashed.failsWith("EXITED");
        shop.api().post(shop.path() + "/sessions").expect(201);

        // Partitions learn of one commit at slightly different times, so HTTP can be a moment ahead.
        await("the topics have caught up with HTTP").untilAsserted(() -> {
            published = downstream.read(PUBLIC);
            assertThat(latest(ENVIRONMENTS, shop.name()).path("openSessions")).hasSize(1);
            assertThat(List.of(notFound, crashed))
                    .allMatch(deployment -> latest(DEPLOYMENTS, deployment.id()).hasNonNull("finishedAt"));
        });
    }

    @Test
    void snapshotsHaveTheFieldsAndValuesOfTheHttpAnswers() {
        assertThat(latest(DEPLOYMENTS, succeeded.id())).isEqualTo(succeeded.read());
        assertThat(latest(DEPLOYMENTS, notFound.id())).isEqualTo(notFound.read());
        assertThat(latest(ENVIRONMENTS, shop.name())).isEqualTo(shop.read());

        ObjectNode node = (ObjectNode) shop.api().read("/v1/nodes/local");
        JsonNode earlier = latest(NODES, "local");
        List.of("lastSeenAt", "staleAt").forEach(time -> node.set(time, earlier.required(time)));
        assertThat(node.remove("credential"))
                .as("which a gateway adds from the private topic of tokens")
                .isNotNull();
        assertThat(earlier).isEqualTo(node);
    }

    @Test
    void stageEventsNameTheirFieldsAsHttpDoes() {
        JsonNode event = shop.api().read(succeeded.path() + "/events").at("/items/0");
        List<String> shared = event.propertyNames().stream()
                .filter(name -> !name.equals("nodeTime"))
                .toList();
        JsonNode progress = shop.api().read("/v1/openapi.json").at("/components/schemas/Progress/properties");

        assertThat(values(STAGES, shop.name()))
                .allSatisfy(stage -> assertThat(stage.propertyNames()).containsAll(shared))
                .filteredOn(stage -> stage.hasNonNull("progress"))
                .isNotEmpty()
                .allSatisfy(stage -> assertThat(stage.get("progress").propertyNames())
                        .containsExactlyInAnyOrderElementsOf(progress.propertyNames()));
    }

    @Test
    void theTimeOfAStageEventIsTheNodeTimeOfHttp() {
        List<Instant> told = shop.api()
                .read(succeeded.path() + "/events")
                .get("items")
                .valueStream()
                .filter(event -> event.hasNonNull("nodeTime"))
                .map(event -> Instant.parse(event.get("nodeTime").asString()))
                .toList();

        assertThat(told).isNotEmpty();
        assertThat(values(STAGES, shop.name()))
                .extracting(stage -> Instant.parse(stage.get("time").asString()))
                .containsAll(told);
    }

    @Test
    void eachKeyNamesItsValueAndKeepsToOnePartition() {
        var keyFields = Map.of(DEPLOYMENTS, "id", ENVIRONMENTS, "name", NODES, "id", STAGES, "environment");

        assertThat(published).extracting(Message::topic).containsAll(PUBLIC);
        assertThat(published)
                .allSatisfy(message -> assertThat(message.value()
                                .required(keyFields.get(message.topic()))
                                .asString())
                        .isEqualTo(message.key()));
        assertThat(published.stream().collect(groupingBy(message -> message.topic() + " " + message.key())))
                .allSatisfy((key, messages) -> assertThat(messages)
                        .extracting(Message::partition)
                        .containsOnly(messages.get(0).partition()));
    }

    @Test
    void revisionsCountUpAndOnlyTheLastSnapshotHasFinished() {
        for (Deployment deployment : List.of(succeeded, notFound, crashed)) {
            List<JsonNode> snapshots = values(DEPLOYMENTS, deployment.id());

            assertThat(snapshots).hasSizeGreaterThan(1);
            for (int revision = 1; revision <= snapshots.size(); revision++) {
                JsonNode snapshot = snapshots.get(revision - 1);
                assertThat(snapshot.required("revision").asInt()).isEqualTo(revision);
                assertThat(snapshot.hasNonNull("finishedAt")).isEqualTo(revision == snapshots.size());
            }
        }
    }

    @Test
    void noPlanValueCredentialQueryOrOutputIsPublic() {
        String basic = Base64.getEncoder().encodeToString("hush-user:hush-password".getBytes(UTF_8));
        List<Message> privateOnes = downstream.readAsOwner(List.of("slipway.requests", "slipway.logs"));

        assertThat(PRIVATE_WORDS)
                .as("the same search finds each word where it belongs")
                .allMatch(word ->
                        privateOnes.stream().anyMatch(message -> message.bytes().contains(word)));
        assertThat(crashed.read().at("/error/message").asString()).contains("hush-output hush-env");
        assertThat(published).allSatisfy(message -> assertThat(message.bytes()).doesNotContain("hush", basic));
    }

    @Test
    void theExampleCountsEachDeploymentOnceAcrossAKillCompactionAndLostOffsets(Hub hub) {
        Environment scored = platform.newEnvironment(hub);
        List<Run> runs = new ArrayList<>();
        try {
            Deployment before = scored.deploy(job("true"));
            Run first = startScoreboard("scoreboard", runs);
            first.awaitOutput(before.id());
            Deployment during = scored.submit(job("exit 1"));
            first.awaitOutput(during.id());
            first.kill();

            Deployment whileAway = scored.deploy(job("exit 0"));
            downstream.compact(DEPLOYMENTS, whileAway.id());
            downstream.writeTombstone(DEPLOYMENTS, before.id());
            for (String group : List.of("scoreboard", "without-offsets")) {
                Run again = startScoreboard(group, runs);
                downstream.awaitCaughtUp(DEPLOYMENTS, group);
                again.kill();
            }

            assertThat(runs.stream().flatMap(run -> run.output().lines()))
                    .filteredOn(line -> line.startsWith(scored.name() + " "))
                    .containsExactly(
                            scored.name() + " SUCCEEDED #1 " + before.id(),
                            scored.name() + " FAILED #1 " + during.id(),
                            scored.name() + " SUCCEEDED #2 " + whileAway.id());
        } finally {
            runs.forEach(Run::kill);
        }
    }

    private static Run startScoreboard(String group, List<Run> runs) {
        Run run = downstream.startScoreboard(group);
        runs.add(run);
        return run;
    }

    private static Workload job(String script) {
        return script("task", script).with("lifecycle", "job");
    }

    private static Workload withPrivateWords(Workload workload, String url) {
        return workload.withArtifact("url", url.replace("://", "://hush-user:hush-password@") + "?key=hush-query")
                .with("env", Map.of("WORD", "hush-env"))
                .with("files", Map.of("settings.ini", "hush-file"))
                .with("args", List.of("hush-arg"));
    }

    private static List<JsonNode> values(String topic, String key) {
        return published.stream()
                .filter(message ->
                        message.topic().equals(topic) && message.key().equals(key))
                .map(Message::value)
                .toList();
    }

    private static JsonNode latest(String topic, String key) {
        List<JsonNode> values = values(topic, key);
        assertThat(values).as("%s on %s", key, topic).isNotEmpty();
        return values.get(values.size() - 1);
    }
}
