package dev.slipway.gateway.assignment;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Projection;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topic;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/** Lays the assignments out by node. The key of each table is an assignment's. */
final class AssignmentProjection implements Projection {

    static final Table<Assignment> ASSIGNMENTS = Table.of("assignment", Assignment.class);

    /** That of its last record. */
    static final Table<String> OFFSETS = Table.ofText("offset").fleeting();

    /** Those whose last record could not be read. */
    static final Table<String> UNREADABLE = Table.ofText("unreadable");

    /** Those that have been removed lately. Their last output is still to come. */
    static final Table<String> FORMER = Table.ofText("former");

    private static final Duration FORMER_LASTS = Duration.ofDays(1);

    private final Topic<Assignment> topic;

    AssignmentProjection(Topic<Assignment> topic) {
        this.topic = topic;
    }

    @Override
    public List<Topic<?>> topics() {
        return List.of(topic);
    }

    @Override
    public int layout() {
        return 1;
    }

    @Override
    public void resume(Store store) {}

    @Override
    public void apply(Change change, Batch batch) {
        String key = change.key();
        batch.wake(Subject.Kind.ASSIGNMENTS.named(AssignmentKey.parse(key).node()));
        batch.delete(UNREADABLE, key);
        batch.put(ASSIGNMENTS, key, (Assignment) change.value());
        batch.put(OFFSETS, key, change.value() == null ? null : Long.toString(change.offset()));
        if (change.value() == null) {
            batch.put(FORMER, key, "");
            batch.expire(FORMER, key, change.time().plus(FORMER_LASTS));
        }
    }

    @Override
    public void skipped(Topic<?> unused, String key, Batch batch) {
        if (AssignmentKey.isValid(key)) {
            batch.put(UNREADABLE, key, "");
        }
    }

    @Override
    public void tidy(Store store, Batch batch, Predicate<TopicPartition> atEnd) {}
}
