package dev.slipway.standalone.backup;

import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredPosition;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.standalone.CannotRunException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;

/** What must change in a record for it to be true in another Kafka: its partition, and the offsets that it names. */
final class Relocation {

    static final StoredRecords STORED = AvroMapping.storedRecords();

    /** Before every request of the new topic. With the old offset, gateways would take new requests for pruned ones. */
    private static final long NO_REQUEST_YET = -1;

    record Relocated(int partition, SpecificRecord value) {}

    private final Topic<Assignment> assignments;

    /** @param assignments with the target's number of partitions */
    Relocation(Topic<Assignment> assignments) {
        this.assignments = assignments;
    }

    static boolean knows(String topic) {
        return typesOf(topic).findAny().isPresent();
    }

    static boolean belongsTo(String topic, Schema writer) {
        return typeOf(topic, writer).isPresent();
    }

    /** Empty for a record that means nothing there. */
    Optional<Relocated> of(String topic, SavedRecord saved, Schema writer) {
        Class<? extends SpecificRecord> type = typeOf(topic, writer)
                .orElseThrow(() -> new CannotRunException(
                        "The backup holds a %s, which this release does not know; restore it with a later one."
                                .formatted(writer.getName())));
        SpecificRecord value = AvroBytes.decode(type, writer, saved.value());
        if (value instanceof StoredPosition) {
            return Optional.empty();
        }
        if (value instanceof StoredEnvironment environment) {
            environment.setRequestOffset(NO_REQUEST_YET);
        }
        if (value instanceof View view) {
            if (view.getEnvironment() != null) {
                view.getEnvironment().setRequestOffset(NO_REQUEST_YET);
            }
            if (view.getPrunedThrough() != null) {
                view.setPrunedThrough(NO_REQUEST_YET);
            }
        }
        int partition = topic.equals(assignments.name()) && AssignmentKey.isValid(saved.key())
                ? assignments.partitionOf(AssignmentKey.parse(saved.key()).node())
                : saved.partition();
        return Optional.of(new Relocated(partition, value));
    }

    private static Optional<Class<? extends SpecificRecord>> typeOf(String topic, Schema writer) {
        return typesOf(topic)
                .filter(type -> type.getName().equals(writer.getFullName()))
                .findFirst();
    }

    private static Stream<Class<? extends SpecificRecord>> typesOf(String topic) {
        return Topics.CHANGELOGS.contains(topic)
                ? STORED.types().stream()
                : Topics.ALL.stream()
                        .filter(known -> known.name().equals(topic))
                        .map(Topic::type);
    }
}
