package dev.slipway.schemas.wire;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Values as Confluent's serializers write them: a zero, the schema's ID in four bytes, then Avro binary. Safe for any
 * number of threads. The first use of a schema asks the registry, and so may throw {@link
 * RegistryUnavailableException}.
 */
public final class WireFormat {

    static final int HEADER_BYTES = 5;

    private static final byte MAGIC = 0;

    private final Registry registry;

    /** For a tool that takes the registry on trust. */
    public WireFormat(RegistrySettings settings) {
        this(settings, null, null);
    }

    /** Without a context of its own, it trusts whom the JVM trusts. */
    public WireFormat(RegistrySettings settings, @Nullable SSLContext tls, @Nullable RegistryGuard guard) {
        AvroBytes.trustGeneratedClasses();
        registry = new Registry(settings, tls, guard);
    }

    /** Asks now, and waits a few seconds at most. */
    public boolean registryAnswers() {
        return registry.answers();
    }

    /** Afterwards, writing these needs no registry. */
    public void prepare(List<Topic<?>> topics, StoredRecords stored) {
        topics.forEach(topic -> registry.idOf(subjectOf(topic.name()), AvroBytes.schemaOf(topic.type())));
        stored.types().stream()
                .map(AvroBytes::schemaOf)
                .forEach(type -> registry.idOf(subjectOf(StoredRecords.topicOf(type)), type));
    }

    public <T extends SpecificRecord> byte[] encode(Topic<T> topic, T value) {
        return encode(topic.name(), value);
    }

    public byte[] encode(String topic, SpecificRecord value) {
        int id = registry.idOf(subjectOf(topic), value.getSchema());
        var out = new ByteArrayOutputStream(256);
        out.writeBytes(ByteBuffer.allocate(HEADER_BYTES).put(MAGIC).putInt(id).array());
        AvroBytes.write(value, out);
        return out.toByteArray();
    }

    /** Throws {@link UnreadableRecordException} for bytes that are not a value of this topic. */
    public <T extends SpecificRecord> T decode(Topic<T> topic, byte[] bytes) {
        return decode(topic.type(), bytes);
    }

    public <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes) {
        if (!isFramed(bytes)) {
            throw new UnreadableRecordException("expected the Confluent wire format and found other bytes", null);
        }
        int id = schemaIdOf(bytes);
        Schema writer = registry.schemaOf(id).orElseThrow(() -> unknownSchema(id, type));
        // Every field has a default, so a record of another type would otherwise read as an empty one.
        if (!writer.getFullName().equals(type.getName())) {
            throw new UnreadableRecordException(
                    "expected a " + type.getName() + " and found a " + writer.getFullName(), null);
        }
        return AvroBytes.read(type, writer, bytes, HEADER_BYTES);
    }

    static boolean isFramed(byte[] bytes) {
        return bytes.length >= HEADER_BYTES && bytes[0] == MAGIC;
    }

    static int schemaIdOf(byte[] framed) {
        return ByteBuffer.wrap(framed).getInt(1);
    }

    /**
     * A schema is registered before a record is written with it, and a registry only grows. So if the cluster's own
     * registry has come as far as this release and lacks an ID, no service has written it, and waiting for it would
     * hold a partition up for ever. Nobody but the orchestrator writes to a store, so there an ID is never made up.
     */
    private RuntimeException unknownSchema(int id, Class<? extends SpecificRecord> type) {
        String finding = "no schema with the ID " + id;
        boolean madeUp = Topics.ALL.stream()
                .filter(topic -> topic.type().equals(type))
                .anyMatch(topic -> registry.lookUp(subjectOf(topic.name()), AvroBytes.schemaOf(type))
                        .isPresent());
        return madeUp
                ? new UnreadableRecordException("the registry has " + finding, null)
                : RegistryUnavailableException.notYet(
                        "The schema registry at %s has %s, which a %s needs. Restore it from a backup no older than Kafka's"
                                .formatted(registry.url(), finding, type.getSimpleName()),
                        null);
    }

    private static String subjectOf(String topic) {
        return topic + "-value";
    }
}
