package dev.slipway.orchestrator.projection;

import dev.slipway.orchestrator.state.Digests;
import dev.slipway.orchestrator.state.UnitOfWork;
import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.schemas.topic.Topics;
import java.util.List;
import java.util.function.Function;

/**
 * A snapshot that fits in a record. One that Kafka refused would stop the partition for good, so one that is too large loses its
 * instances' messages, and if that is not enough, instances.
 *
 * @param digest tells whether it says anything new
 */
record Fitted<T extends Record>(T snapshot, List<InstanceStatus> rows, String digest) {

    private static final int MAX_BYTES = Topics.MAX_RECORD_BYTES - (256 << 10);

    static <T extends Record> Fitted<T> of(
            List<InstanceStatus> instances, Function<List<InstanceStatus>, T> snapshotWith, UnitOfWork work) {
        List<InstanceStatus> rows = instances;
        T snapshot = snapshotWith.apply(rows);
        byte[] bytes = work.encode(snapshot);
        for (int count = instances.size(); bytes.length > MAX_BYTES && count > 0; count /= 2) {
            rows = instances.stream()
                    .limit(count)
                    .map(instance -> instance.withMessage(null))
                    .toList();
            snapshot = snapshotWith.apply(rows);
            bytes = work.encode(snapshot);
        }
        return new Fitted<>(snapshot, rows, Digests.of(bytes));
    }
}
