package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * The orchestrator writes into assignments whatever digest a node reports for a source. These tests write such
 * assignments themselves.
 */
class ClaimedDigestsTest extends LinkCase {

    private static final String REPOSITORY = "https://git.test/shop.git";
    private static final String COMMIT = "c".repeat(40);

    private final String other = name + "-other";
    private final String neighbour = node + "-neighbour";
    private final String content = "private to " + other;
    private final String digest = Digests.of(content);
    private final String blob = "/v1/blobs/sha256:" + digest;

    @Test
    void anUploadIsNotServedAsABuild() {
        first.put(blob, content).expect(201);
        give(node, name, built(REPOSITORY), null);
        TestLink link = join();
        link.set();

        report(link, name);

        second.as(welcome.bearer()).get(blob).expect(404);
        second.as(welcome.bearer()).begin("HEAD", blob, "").join().expect(404);
    }

    @Test
    void aLinkedNodesBuildIsServedOnlyForTheEnvironmentForWhichItReportedIt() {
        give(neighbour, other, built(REPOSITORY), null);
        give(neighbour, name, built(REPOSITORY).setSha256(null), null);
        TestLink builder = callAsNeighbour();
        first.as(builder.answer().welcome().bearer()).put(blob, content).expect(201);
        builder.set();
        report(builder, other);
        give(node, name, built(REPOSITORY), null);
        TestLink link = join();
        link.set();
        report(link, name);
        Api asNode = second.as(welcome.bearer());

        asNode.get(blob).expect(404);

        give(node, other, built(REPOSITORY), null);
        assertThat(asNode.get(blob).expect(200).text()).isEqualTo(content);
    }

    @Test
    void aSharedBuildIsServedOnlyForTheSourceThatGaveIt() {
        String repository = "https://git.test/" + other + ".git";
        String recipe = "[\"git\",\"aarch64\",\"%s\",\"%s\",[\"make\"],\"\"]".formatted(repository, COMMIT);
        Api trusted = first.as(TestGateway.NODE_CREDENTIAL);
        trusted.put(blob, content).expect(201);
        trusted.put("/v1/builds/" + Digests.of(recipe), "{\"node\": \"local\", \"sha256\": \"" + digest + "\"}")
                .expect(200);
        give(node, name, built(REPOSITORY), null);
        join();
        Api asNode = second.as(welcome.bearer());

        asNode.get(blob).expect(404);

        give(node, other, built(repository), null);
        assertThat(asNode.get(blob).expect(200).text()).isEqualTo(content);
    }

    @Test
    void aPeerServesNothingThatItHasForAnotherEnvironment() {
        give(node, name, downloaded("https://hub.test/a.zip"), null);
        join();
        TestLink holder = callAsNeighbour();
        holder.answer();
        holder.set();
        assertThat(isServedBy(holder)).as("what is only left in its cache").isFalse();

        give(holder, other, downloaded("https://hub.test/b.zip"), null);
        assertThat(isServedBy(holder)).as("from another URL").isFalse();

        give(holder, other, downloaded("https://hub.test/a.zip"), "login");
        assertThat(isServedBy(holder)).as("with another's login").isFalse();

        give(holder, name, downloaded("https://hub.test/a.zip"), null);
        assertThat(isServedBy(holder))
                .as("as a replica with the same false digest")
                .isFalse();
    }

    @Test
    void aPeerServesItsOwnEnvironmentAndAnyWithTheSameOpenSourceOrTheSameUpload() {
        give(node, name, downloaded("https://hub.test/a.zip"), null);
        join();
        TestLink holder = callAsNeighbour();
        holder.answer();
        holder.set();

        give(holder, name, downloaded("https://hub.test/b.zip"), "login");
        assertThat(isServedBy(holder)).isTrue();

        give(holder, other, downloaded("https://hub.test/a.zip"), null);
        assertThat(isServedBy(holder)).isTrue();

        give(node, name, Source.newBuilder().setKind(SourceKind.BLOB).setSha256(digest), null);
        assertThat(isServedBy(holder)).isTrue();
    }

    private TestLink callAsNeighbour() {
        return call(first).hello(Keys.generate(), invite("{'uses': 1}"), neighbour, null);
    }

    private boolean isServedBy(TestLink holder) {
        return holder.say(Up.newBuilder()
                        .setKind(UpKind.PEER_QUESTION)
                        .setPeer(Keys.pinOf(key).hex())
                        .setSha256(digest))
                .getRights()
                .getAssigned();
    }

    private void report(TestLink link, String environment) {
        StageEvent event = StageEvent.newBuilder()
                .setEnvironment(environment)
                .setWorkload("web")
                .setSha256(digest)
                .build();
        assertThat(link.say(Up.newBuilder().setKind(UpKind.STAGE_EVENT).setEvent(event))
                        .getFault())
                .isNull();
    }

    private Source.Builder built(String repository) {
        return Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation(repository)
                .setGit(new Git("main", List.of("make"), null))
                .setRevision(COMMIT)
                .setSha256(digest);
    }

    private Source.Builder downloaded(String url) {
        return Source.newBuilder().setKind(SourceKind.URL).setLocation(url).setSha256(digest);
    }

    /** Returns once the neighbour's gateway knows of it. */
    private void give(TestLink holder, String environment, Source.Builder source, String auth) {
        give(neighbour, environment, source, auth);
        holder.next(DownKind.ASSIGNMENT);
    }

    private void give(String to, String environment, Source.Builder source, String auth) {
        Workload web = Workload.newBuilder()
                .setName("web")
                .setArtifact(Artifact.newBuilder()
                        .setSource(source.build())
                        .setAuth(auth)
                        .build())
                .build();
        Generation generation =
                Generation.newBuilder().setNumber(1).setDefinition(web).build();
        var assignment = new Assignment(to, environment, "web", 0, List.of(generation), List.of(), List.of());
        cluster.commit(List.of(new ProducerRecord<>(
                Topics.ASSIGNMENTS.name(),
                Topics.ASSIGNMENTS.partitionOf(to),
                new AssignmentKey(to, environment, "web", 0).toString(),
                cluster.record(Topics.ASSIGNMENTS, "", assignment).value())));
    }
}
