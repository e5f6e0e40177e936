package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;

class LinksTest extends LinkCase {

    @Test
    void aNodeGetsItsWholeSetThenEachChangeAndNothingOfAnothers() {
        String web = assign(node, Views.web(), Map.of());
        assign(node + "x", Views.web(), Map.of());
        String garbled = writeBytes(node, "db", new byte[] {1, 2, 3});

        TestLink link = join();

        assertThat(link.set())
                .extracting(frame -> frame.getKind() + " " + frame.getKey())
                .containsExactly("ASSIGNMENT " + web, "UNREADABLE " + garbled);
        assign(node + "x", Views.web(), Map.of());
        assign(node, Views.web(), Map.of());
        assertThat(link.next(DownKind.ASSIGNMENT).getAssignment().getNode())
                .as("a repeated record")
                .isEqualTo(node);
        write(node, "web", null);
        Down removal = link.next(DownKind.ASSIGNMENT);
        assertThat(removal.getKey()).isEqualTo(web);
        assertThat(removal.getAssignment()).isNull();
    }

    @Test
    void aNodeSpeaksOnlyForItselfAndOfWhatItWasGiven() {
        assign(node, Views.web(), Map.of());
        TestLink link = join();
        link.set();
        Heartbeat beat = Heartbeat.newBuilder()
                .setLabels(Map.of("region", "us", "disk", "ssd"))
                .setPeerUrl("http://10.0.0.1:80")
                .build();

        link.say(Up.newBuilder().setKind(UpKind.HEARTBEAT).setHeartbeat(beat));
        link.say(event("db"));
        link.say(event("web"));
        write(node, "web", null);
        link.next(DownKind.ASSIGNMENT);
        link.say(logs("db"));
        link.say(logs("web"));

        Heartbeat relayed =
                cluster.read(Topics.HEARTBEATS, node).firstEntry().getValue().getHeartbeat();
        assertThat(relayed.getLabels()).isEqualTo(Map.of("region", "eu", "disk", "ssd"));
        assertThat(relayed.getPeerUrl())
                .as("one that would draw the shared credential")
                .isNull();
        assertThat(cluster.read(Topics.STAGE_EVENTS, name).values())
                .extracting(event -> event.getNode() + " " + event.getWorkload())
                .containsExactly(node + " web");
        assertThat(cluster.read(Topics.LOGS, name).values())
                .extracting(batch -> batch.getNode() + " " + batch.getWorkload())
                .as("the last output of what has just gone")
                .containsExactly(node + " web");
    }

    @Test
    void aNodeFetchesOnlyTheBlobsOfItsAssignmentsAndUploadsNone() {
        String own = upload("own " + name);
        String others = upload("others " + name);
        assign(node, from(SourceKind.BLOB, own, "web"), Map.of());
        assign(node, from(SourceKind.URL, others, "looked-up"), Map.of());
        join();
        Api asNode = second.as(welcome.bearer());

        assertThat(asNode.get("/v1/blobs/sha256:" + own).expect(200).text()).isEqualTo("own " + name);
        asNode.get("/v1/blobs/sha256:" + others).expect(404);
        asNode.begin("HEAD", "/v1/blobs/sha256:" + others, "").join().expect(404);
        asNode.put("/v1/blobs/sha256:" + Digests.of("new"), "new").expect(403);
        asNode.get("/v1/environments").expect(403);
        asNode.post("/v1/secrets/handouts", "{}").expect(403);
    }

    @Test
    void whatALinkedNodeSaysOfABuildReachesNoOtherNode() {
        String build = "/v1/builds/" + Digests.of(name);
        String result = upload("built " + name);
        join();

        first.as(welcome.bearer())
                .put(build, "{\"node\": \"" + node + "\", \"sha256\": \"" + result + "\"}")
                .expect(200);

        assertThat(first.as(TestGateway.NODE_CREDENTIAL)
                        .put(build, "{\"node\": \"edge-1\"}")
                        .at("/sha256"))
                .isEqualTo("null");
    }

    @Test
    void aPeerMayHaveWhatItIsAssignedUntilItIsRevoked() {
        String digest = Digests.of(name);
        assign(node, from(SourceKind.IMAGE, digest, "web"), Map.of());
        assign(node + "-holder", from(SourceKind.IMAGE, digest, "web"), Map.of());
        join();
        TestLink holder = call(second).hello(Keys.generate(), invite("{'uses': 1}"), node + "-holder", null);
        holder.answer();
        holder.set();
        String pin = Keys.pinOf(key).hex();

        assertThat(rights(holder, pin, digest).getConfirmed()).isTrue();
        assertThat(rights(holder, pin, Digests.of("a layer")))
                .isEqualTo(new PeerRights(false, Receipts.forSubject(name, Receipts.IMAGE_PART, false)));
        assertThat(rights(holder, Digests.of("a stranger"), digest)).isEqualTo(new PeerRights(false, List.of()));
        second.delete("/v1/nodes/" + node + "/credential").expect(204);
        Eventually.until(() -> rights(holder, pin, digest).equals(new PeerRights(false, List.of())));
    }

    @Test
    void aGatewaySaysThatItListensUnderTheKeyOfNoNode() {
        join().set();

        Eventually.until(() -> cluster.read(Topics.HEARTBEATS, "").values().stream()
                .anyMatch(signal -> signal.getKind() == SignalKind.LISTENING));
    }

    @Test
    void ofTwoLinksOfOneNodeTheNewerWins() {
        TestLink older = join();
        older.set();

        TestLink newer = call(first).hello(key, null, null, null);
        newer.answer();

        older.awaitEnd();
        newer.set();
        String web = assign(node, Views.web(), Map.of());
        assertThat(newer.next(DownKind.ASSIGNMENT).getKey()).isEqualTo(web);
    }

    @Test
    void aWorkerOfAnotherReleaseIsReadWithItsOwnSchemaAndIsSentTheGateways() throws IOException {
        assign(node, Views.web(), Map.of());
        join();
        Schema beat = SchemaBuilder.record(Heartbeat.class.getName())
                .fields()
                .requiredString("dropped")
                .requiredString("workerId")
                .endRecord();
        Schema theirs = SchemaBuilder.record(Up.class.getName())
                .fields()
                .name("kind")
                .type()
                .enumeration(UpKind.class.getName())
                .symbols("HEARTBEAT")
                .noDefault()
                .name("heartbeat")
                .type(beat)
                .noDefault()
                .endRecord();
        TestLink link =
                kept(new TestLink(first, Handshake.PROTOCOL, "another")).hello(key, null, null, theirs.toString());
        link.answer();
        Down assigned = link.set().get(0);

        link.send(encoded(out -> {
            out.writeEnum(0);
            out.writeString("unknown here");
            out.writeString("its worker");
        }));

        assertThat(link.next(DownKind.RECEIPT).getFault()).isNull();
        assertThat(cluster.read(Topics.HEARTBEATS, node)
                        .lastEntry()
                        .getValue()
                        .getHeartbeat()
                        .getWorkerId())
                .isEqualTo("its worker");
        assigned.getAssignment().getGenerations().get(0).setAssignedAt(Instant.ofEpochMilli(7));
        assertThat(FrameSchema.DOWN.readerOf(link.greeted().writes(), null).apply(AvroBytes.encode(assigned)))
                .hasToString(assigned.toString());
    }

    @Test
    void aNodeThatKeepsChangingItsSchemaLocksNoOtherOut() {
        join();
        IntFunction<String> schema = number -> SchemaBuilder.record(Up.class.getName())
                .fields()
                .requiredString("field" + number)
                .endRecord()
                .toString();
        for (int i = 0; i < 70; i++) {
            call(first).hello(key, null, null, schema.apply(i)).answer();
        }

        TestLink older = call(first).hello(Keys.generate(), invite("{'uses': 1}"), node + "-older", schema.apply(99));

        assertThat(older.answer().refusal()).isNull();
    }

    @Test
    void aFrameThatClaimsBillionsOfBytesOrItemsCostsItsLinkAndNothingElse() throws IOException {
        join().set();
        Schema nulls = SchemaBuilder.record(Up.class.getName())
                .fields()
                .name("endless")
                .type()
                .array()
                .items()
                .nullType()
                .noDefault()
                .endRecord();
        Schema lines = SchemaBuilder.record(Up.class.getName())
                .fields()
                .name("logs")
                .type(AvroBytes.schemaOf(LogBatch.class))
                .noDefault()
                .endRecord();
        Schema text = SchemaBuilder.record(Up.class.getName())
                .fields()
                .requiredString("peer")
                .endRecord();
        Map<Schema, byte[]> bombs = Map.of(
                nulls, encoded(out -> out.writeLong(Integer.MAX_VALUE - 16)),
                text, encoded(out -> out.writeLong(Integer.MAX_VALUE - 16)),
                lines,
                        encoded(out -> {
                            out.writeFixed(new byte[7]);
                            out.writeLong(Integer.MAX_VALUE - 16);
                        }));

        bombs.forEach((schema, bomb) -> {
            TestLink link = call(first).hello(key, null, null, schema.toString());
            link.answer();
            link.send(bomb);
            link.awaitEnd();
        });

        assertThat(shared.first.isReady()).isTrue();
    }

    private interface Writing {
        void to(BinaryEncoder out) throws IOException;
    }

    private static byte[] encoded(Writing writing) throws IOException {
        var bytes = new ByteArrayOutputStream();
        writing.to(EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }

    private static PeerRights rights(TestLink holder, String pin, String digest) {
        return holder.say(Up.newBuilder()
                        .setKind(UpKind.PEER_QUESTION)
                        .setPeer(pin)
                        .setSha256(digest))
                .getRights();
    }

    private String upload(String content) {
        first.put("/v1/blobs/sha256:" + Digests.of(content), content).expect(201);
        return Digests.of(content);
    }

    private static Workload from(SourceKind kind, String digest, String workload) {
        Source source = Source.newBuilder().setKind(kind).setSha256(digest).build();
        return Workload.newBuilder()
                .setName(workload)
                .setArtifact(Artifact.newBuilder().setSource(source).build())
                .build();
    }

    private Up.Builder event(String workload) {
        return Up.newBuilder()
                .setKind(UpKind.STAGE_EVENT)
                .setEvent(StageEvent.newBuilder()
                        .setEnvironment(name)
                        .setWorkload(workload)
                        .setNode("edge-1")
                        .build());
    }

    private Up.Builder logs(String workload) {
        return Up.newBuilder()
                .setKind(UpKind.LOGS)
                .setLogs(LogBatch.newBuilder()
                        .setEnvironment(name)
                        .setWorkload(workload)
                        .setNode("edge-1")
                        .build());
    }
}
