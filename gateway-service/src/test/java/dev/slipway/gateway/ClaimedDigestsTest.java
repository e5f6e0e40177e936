package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The orchestrator writes into assignments whatever digest a node reports. These tests write such assignments themselves. */
class ClaimedDigestsTest extends LinkCase {

    private final String other = name + "-other";
    private final String neighbour = node + "-neighbour";
    private final String content = "private to " + other;
    private final String digest = Digests.of(content);
    private final String blob = "/v1/blobs/sha256:" + digest;

    @Test
    void aBlobIsServedOnlyOnceItsPinIsConfirmed() {
        first.put(blob, content).expect(201);
        give(node, name, built(), null);
        join();
        Api asNode = second.as(welcome.bearer());

        asNode.get(blob).expect(404);
        asNode.begin("HEAD", blob, "").join().expect(404);

        give(node, name, built().setPinState(PinState.CONFIRMED), null);
        assertThat(asNode.get(blob).expect(200).text()).isEqualTo(content);
    }

    @Test
    void aReportedDigestIsProvenOnlyByTheNodesOwnUpload() {
        first.put(blob, content).expect(201);
        give(node, name, built().setSha256(null), null);
        TestLink link = join();
        link.set();

        assertThat(relayed(link).getDigestUnproven()).isTrue();

        second.as(welcome.bearer()).put(blob, content).expect(201);
        assertThat(relayed(link).getDigestUnproven()).isFalse();
        assertThat(second.as(welcome.bearer()).get(blob).expect(200).text()).isEqualTo(content);
    }

    @Test
    void forAPinThatIsNotConfirmedAPeerServesOnlyWhatCameFromTheSameSourceForTheSameEnvironmentOrForAnyone() {
        Source source = downloaded().build();
        give(node, name, downloaded(), "login");
        join();
        TestLink holder = callAsNeighbour();
        holder.answer();
        holder.set();

        PeerRights rights = rightsAt(holder);

        assertThat(rights.getConfirmed()).isFalse();
        assertThat(rights.getReceipts())
                .containsExactlyElementsOf(Receipts.forSource(name, source, true))
                .containsAll(Receipts.forSource(other, source, false))
                .doesNotContain(Receipts.forSource(other, source, true).get(0));
    }

    private TestLink callAsNeighbour() {
        return call(first).hello(Keys.generate(), invite("{'uses': 1}"), neighbour, null);
    }

    private PeerRights rightsAt(TestLink holder) {
        return holder.say(Up.newBuilder()
                        .setKind(UpKind.PEER_QUESTION)
                        .setPeer(Keys.pinOf(key).hex())
                        .setSha256(digest))
                .getRights();
    }

    /** What becomes of an event that claims to need no proof. */
    private StageEvent relayed(TestLink link) {
        StageEvent event = StageEvent.newBuilder()
                .setEnvironment(name)
                .setWorkload("web")
                .setSha256(digest)
                .setDigestUnproven(false)
                .build();
        assertThat(link.say(Up.newBuilder().setKind(UpKind.STAGE_EVENT).setEvent(event))
                        .getFault())
                .isNull();
        return cluster.read(Topics.STAGE_EVENTS, name).values().stream()
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private Source.Builder built() {
        return Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation("https://git.test/shop.git")
                .setGit(new Git("main", List.of("make"), null))
                .setRevision("c".repeat(40))
                .setSha256(digest)
                .setPinState(PinState.UNCONFIRMED);
    }

    private Source.Builder downloaded() {
        return Source.newBuilder()
                .setKind(SourceKind.URL)
                .setLocation("https://hub.test/a.zip")
                .setSha256(digest)
                .setPinState(PinState.UNCONFIRMED);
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
        var assignment = new Assignment(to, environment, "web", 0, List.of(generation), List.of(), List.of(), null);
        cluster.commit(List.of(new ProducerRecord<>(
                Topics.ASSIGNMENTS.name(),
                Topics.ASSIGNMENTS.partitionOf(to),
                new AssignmentKey(to, environment, "web", 0).toString(),
                cluster.record(Topics.ASSIGNMENTS, "", assignment).value())));
    }
}
