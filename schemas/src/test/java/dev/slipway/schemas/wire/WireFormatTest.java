package dev.slipway.schemas.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.embedded.Loopback;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireFormatTest {

    private static final Topic<NodeStatus> TOPIC = Topics.NODE_STATUS;
    private static final String SUBJECT = "slipway.node-status-value";

    @TempDir
    Path dir;

    private final int port = Loopback.freePort();
    private EmbeddedRegistry server;
    private NodeStatus node;

    @BeforeEach
    void start() {
        server = EmbeddedRegistry.start(dir, port);
        AvroBytes.trustGeneratedClasses();
        node = NodeStatus.newBuilder().setId("edge-1").build();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void anotherProcessReadsWhatOneWrote() {
        assertThat(newProcess().decode(TOPIC, newProcess().encode(TOPIC, node))).isEqualTo(node);
    }

    @Test
    void aStrangerWithNoneOfOurClassesReadsAValueByItsSchemaId() throws Exception {
        byte[] bytes = newProcess().encode(TOPIC, node);

        assertThat(bytes[0]).isZero();
        Schema schema = newClient().schemaOf(ByteBuffer.wrap(bytes).getInt(1)).orElseThrow();
        GenericRecord read = new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null));
        assertThat(read.get("id")).hasToString("edge-1");
    }

    @Test
    void aValueFromALaterReleaseWithOneMoreFieldIsRead() {
        byte[] ours = newProcess().encode(TOPIC, node);
        List<Schema.Field> fields = new ArrayList<>();
        node.getSchema().getFields().forEach(field -> fields.add(new Schema.Field(field, field.schema())));
        fields.add(new Schema.Field("added", Schema.create(Schema.Type.BOOLEAN), null, false));
        Schema later = Schema.createRecord(NodeStatus.class.getName(), null, null, false, fields);

        byte[] theirs = ByteBuffer.allocate(ours.length + 1)
                .put(ours)
                .put((byte) 1)
                .putInt(1, newClient().idOf(SUBJECT, later))
                .array();

        assertThat(newProcess().decode(TOPIC, theirs)).isEqualTo(node);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "00", "7b226964223a317d", "000000006300", "00ffffffff00", "0000000001ff"})
    void garbageIsUnreadable(String hex) {
        newProcess().encode(TOPIC, node);

        assertThatThrownBy(() -> newProcess().decode(TOPIC, HexFormat.of().parseHex(hex)))
                .isInstanceOf(UnreadableRecordException.class);
    }

    @Test
    void aValueThatIsCutShortIsUnreadable() {
        WireFormat wire = newProcess();
        byte[] whole = wire.encode(TOPIC, node);

        for (int length = 0; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> wire.decode(TOPIC, part)).isInstanceOf(UnreadableRecordException.class);
        }
    }

    @Test
    void aFewBytesThatClaimToBeAHugeStringAreUnreadableRatherThanOutOfMemory() {
        WireFormat wire = newProcess();
        byte[] twoBillion = HexFormat.of().parseHex("80d0acf30e");
        byte[] bytes = ByteBuffer.allocate(10)
                .put(wire.encode(TOPIC, node), 0, 5)
                .put(twoBillion)
                .array();

        assertThatThrownBy(() -> wire.decode(TOPIC, bytes)).isInstanceOf(UnreadableRecordException.class);
    }

    @Test
    void randomBytesBehindAValidHeaderGiveAValueOrAreUnreadable() {
        WireFormat wire = newProcess();
        var random = new Random(1);
        int unreadable = 0;
        for (Topic<?> topic : Topics.ALL) {
            int id = newClient().idOf(topic.name() + "-value", AvroBytes.schemaOf(topic.type()));
            for (int round = 0; round < 300; round++) {
                byte[] bytes = new byte[64];
                random.nextBytes(bytes);
                ByteBuffer.wrap(bytes).put((byte) 0).putInt(id);
                try {
                    SpecificRecord value = wire.decode(topic, bytes);
                    assertThat(value).isInstanceOf(topic.type());
                } catch (UnreadableRecordException e) {
                    unreadable++;
                }
            }
        }
        assertThat(unreadable).isPositive();
    }

    @Test
    void aValueOfAnotherTopicIsUnreadableRatherThanEmpty() {
        byte[] bytes = newProcess().encode(TOPIC, node);

        assertThatThrownBy(() -> newProcess().decode(Topics.TOKENS, bytes))
                .isInstanceOf(UnreadableRecordException.class)
                .hasMessageContainingAll("Token", "NodeStatus");
    }

    @Test
    void aRegistryThatIsAwayIsNotMistakenForABadRecordAndIsAskedAgain() {
        byte[] bytes = newProcess().encode(TOPIC, node);
        WireFormat reader = newProcess();
        WireFormat writer = newProcess();
        server.close();

        assertThatThrownBy(() -> reader.decode(TOPIC, bytes)).isInstanceOf(RegistryUnavailableException.class);
        assertThatThrownBy(() -> writer.encode(TOPIC, node)).isInstanceOf(RegistryUnavailableException.class);

        server = EmbeddedRegistry.start(dir, port);
        assertThat(reader.decode(TOPIC, bytes)).isEqualTo(node);
        assertThat(writer.encode(TOPIC, node)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"404 page not found", "", "{\"message\": \"no route\"}"})
    void aProxysNotFoundIsNotMistakenForABadRecord(String body) throws Exception {
        byte[] bytes = newProcess().encode(TOPIC, node);
        HttpServer proxy = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        proxy.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(404, 0);
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        });
        proxy.start();
        try {
            String url = "http://" + Loopback.HOST + ":" + proxy.getAddress().getPort();
            var reader = new WireFormat(new RegistrySettings(url, null, null));

            assertThatThrownBy(() -> reader.decode(TOPIC, bytes)).isInstanceOf(RegistryUnavailableException.class);
            assertThat(reader.registryAnswers()).isFalse();
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void schemasThatAreKnownNeedNoRegistry() {
        WireFormat wire = newProcess();
        wire.encode(TOPIC, node);
        server.close();

        assertThat(wire.decode(TOPIC, wire.encode(TOPIC, node))).isEqualTo(node);
    }

    @Test
    void aSchemaThatEarlierReadersCouldNotReadIsRefusedWithTheSubjectAndTheField() {
        newClient()
                .idOf(
                        SUBJECT,
                        SchemaBuilder.record(NodeStatus.class.getName())
                                .fields()
                                .requiredInt("rack")
                                .endRecord());

        assertThatThrownBy(() -> newProcess().encode(TOPIC, node))
                .isInstanceOfSatisfying(
                        RegistryUnavailableException.class,
                        e -> assertThat(e.isRefusal()).isTrue())
                .hasMessageContainingAll(SUBJECT, "rack");
    }

    private WireFormat newProcess() {
        return new WireFormat(new RegistrySettings(server.url(), null, null));
    }

    private Registry newClient() {
        return new Registry(new RegistrySettings(server.url(), null, null), null, null);
    }
}
