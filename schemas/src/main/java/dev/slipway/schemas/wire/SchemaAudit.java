package dev.slipway.schemas.wire;

import dev.slipway.schemas.topic.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Judges a registry by a sample of Kafka's records. Some of those may be garbage with made-up IDs, so one record that the
 * registry cannot explain proves nothing. The registry is wrong if most are unexplained, or if one of them is plainly
 * real: it reads, to the last byte, as a record of this release.
 */
final class SchemaAudit {

    /** A few random bytes read as some small record often enough. */
    private static final int SHORTEST_PROOF_BYTES = 24;

    private final Function<Integer, Optional<Schema>> registry;
    private final StoredRecords stored;
    private final Map<Integer, Optional<Schema>> schemas = new HashMap<>();

    private int explained;
    private int unexplained;
    private boolean proven;
    private @Nullable String example;

    SchemaAudit(Function<Integer, Optional<Schema>> registry, StoredRecords stored) {
        this.registry = registry;
        this.stored = stored;
    }

    void examine(String topic, byte[] value) {
        if (!WireFormat.isFramed(value)) {
            return;
        }
        int id = WireFormat.schemaIdOf(value);
        Optional<Schema> writer = schemaOf(id);
        List<Class<? extends SpecificRecord>> types = typesOf(topic);
        if (writer.filter(schema -> isOneOf(types, schema) && fits(schema, value))
                .isPresent()) {
            explained++;
            return;
        }
        unexplained++;
        boolean real = value.length >= SHORTEST_PROOF_BYTES
                && types.stream().anyMatch(type -> fits(AvroBytes.schemaOf(type), value));
        if (real || example == null) {
            example = "a record of %s has the schema ID %d, for which the registry has %s"
                    .formatted(topic, id, writer.isPresent() ? "another schema" : "none");
        }
        proven |= real;
    }

    Optional<String> fault() {
        return Optional.ofNullable(proven || unexplained > explained ? example : null);
    }

    private Optional<Schema> schemaOf(int id) {
        try {
            return schemas.computeIfAbsent(id, registry);
        } catch (UnreadableRecordException notAvro) {
            return Optional.empty();
        }
    }

    private List<Class<? extends SpecificRecord>> typesOf(String topic) {
        return Topics.CHANGELOGS.contains(topic)
                ? stored.types()
                : Topics.ALL.stream()
                        .filter(known -> known.name().equals(topic))
                        .<Class<? extends SpecificRecord>>map(known -> known.type())
                        .toList();
    }

    private static boolean isOneOf(List<Class<? extends SpecificRecord>> types, Schema schema) {
        return types.stream().anyMatch(type -> type.getName().equals(schema.getFullName()));
    }

    private static boolean fits(Schema schema, byte[] value) {
        return AvroBytes.isExactly(schema, value, WireFormat.HEADER_BYTES);
    }
}
