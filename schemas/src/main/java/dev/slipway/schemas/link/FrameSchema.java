package dev.slipway.schemas.link;

import dev.slipway.schemas.wire.AvroBytes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** One direction's frames. Each end reads the other's with the other's schema, so no node needs a registry. */
public final class FrameSchema<T extends SpecificRecord> {

    public static final FrameSchema<Up> UP = new FrameSchema<>(Up.class);
    public static final FrameSchema<Down> DOWN = new FrameSchema<>(Down.class);

    /** A record of a topic, and the sealed secrets that may come with it. */
    public static final int MAX_BYTES = 16 << 20;

    /** More releases than one fleet has. Each costs a reader for as long as the process lives. */
    private static final int MOST_SCHEMAS = 64;

    /** So that one node cannot use up the room, and lock out every worker of another release. */
    private static final int MOST_SCHEMAS_OF_A_NODE = 4;

    private final Class<T> type;
    private final Schema own;
    private final String fingerprint;
    private final Map<String, Schema> others = new HashMap<>();
    private final Map<String, Integer> broughtBy = new HashMap<>();

    private FrameSchema(Class<T> type) {
        this.type = type;
        own = AvroBytes.schemaOf(type);
        fingerprint = Long.toHexString(SchemaNormalization.parsingFingerprint64(own));
    }

    public String fingerprint() {
        return fingerprint;
    }

    /** Null for a reader that has the same. */
    public @Nullable String textFor(String readersFingerprint) {
        return fingerprint.equals(readersFingerprint) ? null : SchemaNormalization.toParsingForm(own);
    }

    /**
     * @param written what {@link #textFor} gave at the other end
     * @param node the name of that end, or null for a gateway
     */
    public Function<byte[], T> readerOf(@Nullable String written, @Nullable String node) {
        Schema writer = written == null ? own : parse(written, node);
        return bytes -> AvroBytes.decode(type, writer, bytes);
    }

    private synchronized Schema parse(String text, @Nullable String node) {
        Schema known = others.get(text);
        if (known != null) {
            return known;
        }
        if (others.size() >= MOST_SCHEMAS) {
            throw new IllegalArgumentException("expected at most " + MOST_SCHEMAS + " different schemas");
        }
        if (node != null && broughtBy.getOrDefault(node, 0) >= MOST_SCHEMAS_OF_A_NODE) {
            throw new IllegalArgumentException(
                    "expected at most " + MOST_SCHEMAS_OF_A_NODE + " different schemas from one node");
        }
        Schema schema;
        try {
            schema = new Schema.Parser().parse(text);
        } catch (AvroRuntimeException e) {
            throw new IllegalArgumentException("expected an Avro schema and found other text", e);
        }
        others.put(text, schema);
        if (node != null) {
            broughtBy.merge(node, 1, Integer::sum);
        }
        return schema;
    }
}
