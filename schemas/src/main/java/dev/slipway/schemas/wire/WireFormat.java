package dev.slipway.schemas.wire;

import dev.slipway.schemas.topic.Topic;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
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

    private static final byte MAGIC = 0;
    private static final int HEADER_BYTES = 5;

    private final Registry registry;

    public WireFormat(RegistrySettings settings) {
        this(settings, null);
    }

    /** Without a context of its own, it trusts whom the JVM trusts. */
    public WireFormat(RegistrySettings settings, @Nullable SSLContext tls) {
        AvroBytes.trustGeneratedClasses();
        registry = new Registry(settings, tls);
    }

    /** Asks now, and waits a few seconds at most. */
    public boolean registryAnswers() {
        return registry.answers();
    }

    /** Afterwards, writing to the topic needs no registry. */
    void prepare(Topic<?> topic) {
        registry.idOf(subjectOf(topic.name()), AvroBytes.schemaOf(topic.type()));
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
        if (bytes.length < HEADER_BYTES || bytes[0] != MAGIC) {
            throw new UnreadableRecordException("expected the Confluent wire format and found other bytes", null);
        }
        Schema writer = registry.schemaOf(ByteBuffer.wrap(bytes).getInt(1));
        // Every field has a default, so a record of another type would otherwise read as an empty one.
        if (!writer.getFullName().equals(type.getName())) {
            throw new UnreadableRecordException(
                    "expected a " + type.getName() + " and found a " + writer.getFullName(), null);
        }
        return AvroBytes.read(type, writer, bytes, HEADER_BYTES);
    }

    private static String subjectOf(String topic) {
        return topic + "-value";
    }
}
