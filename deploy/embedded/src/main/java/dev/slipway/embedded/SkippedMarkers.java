package dev.slipway.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.coordinator.transaction.TransactionLog;
import org.apache.kafka.coordinator.transaction.TransactionMetadata;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.apache.kafka.storage.internals.checkpoint.CleanShutdownFileHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the transactions that a broker without a {@link LeaderAwaitingCache} left open in some of their partitions. Each
 * ends as the coordinator's log says that it did, so a commit stays whole. Kafka's own tools can only abort.
 *
 * <p>It reads every log, so it is done once for a folder, before its broker starts. A crash midway does no harm.
 */
final class SkippedMarkers {

    static final String DONE = "markers-checked";

    private static final Logger log = LoggerFactory.getLogger(SkippedMarkers.class);

    /** The last transaction of a producer in each partition, if the coordinator holds it to be complete. */
    private final Map<TopicPartition, Map<Long, Ending>> endings = new HashMap<>();

    /** Endings whose markers were being sent. The record that completes one no longer lists its partitions. */
    private final Map<String, TransactionMetadata> prepared = new HashMap<>();

    private record Ending(short producerEpoch, EndTransactionMarker marker) {}

    private SkippedMarkers() {}

    static void write(Path logs) throws IOException {
        if (Files.exists(logs.resolve(DONE))) {
            return;
        }
        Path coordinator = logs.resolve(new TopicPartition(Topic.TRANSACTION_STATE_TOPIC_NAME, 0).toString());
        if (hasSegments(coordinator)) {
            var skipped = new SkippedMarkers();
            PartitionLog.read(coordinator, skipped::replay);
            for (var partition : skipped.endings.entrySet()) {
                endOpenTransactions(logs, partition.getKey(), partition.getValue());
            }
        }
        DurableFile.replace(logs.resolve(DONE), new byte[0]);
    }

    private void replay(RecordBatch batch) {
        for (var record : batch) {
            if (TransactionLog.read(record.key(), record.value()) instanceof TransactionLog.TxnRecord entry) {
                // A coordinator's epoch is that of its partition's leader.
                replay(entry.metadata(), batch.partitionLeaderEpoch());
            }
        }
    }

    private void replay(TransactionMetadata transaction, int coordinatorEpoch) {
        TransactionMetadata before = prepared.remove(transaction.transactionalId());
        TransactionState state = transaction.state();
        // Whatever the producer has open in these partitions is now the coordinator's to end.
        transaction.topicPartitions().forEach(partition -> in(partition).remove(transaction.producerId()));
        if (state == TransactionState.PREPARE_COMMIT || state == TransactionState.PREPARE_ABORT) {
            prepared.put(transaction.transactionalId(), transaction);
        } else if (before != null) {
            ControlRecordType outcome = before.state() == TransactionState.PREPARE_COMMIT
                    ? ControlRecordType.COMMIT
                    : ControlRecordType.ABORT;
            var ending = new Ending(before.producerEpoch(), new EndTransactionMarker(outcome, coordinatorEpoch));
            before.topicPartitions().forEach(partition -> in(partition).put(before.producerId(), ending));
        }
    }

    private Map<Long, Ending> in(TopicPartition partition) {
        return endings.computeIfAbsent(partition, unused -> new HashMap<>());
    }

    private static void endOpenTransactions(Path logs, TopicPartition partition, Map<Long, Ending> endings)
            throws IOException {
        Path folder = logs.resolve(partition.toString());
        if (!hasSegments(folder)) {
            return;
        }
        Set<Long> open = new HashSet<>();
        PartitionLog partitionLog = PartitionLog.read(folder, batch -> {
            if (batch.isControlBatch()) {
                open.remove(batch.producerId());
            } else if (batch.isTransactional()) {
                open.add(batch.producerId());
            }
        });
        for (long producer : open) {
            Ending ending = endings.get(producer);
            if (ending != null) {
                // Without this file the broker builds the segment's indexes anew, that of aborted transactions too.
                Files.deleteIfExists(logs.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME));
                partitionLog.append(producer, ending.producerEpoch(), ending.marker());
                log.warn(
                        "Wrote the {} marker that {} lacked for producer {}",
                        ending.marker().controlType(),
                        partition,
                        producer);
            }
        }
    }

    private static boolean hasSegments(Path folder) throws IOException {
        return Files.isDirectory(folder) && !PartitionLog.segments(folder).isEmpty();
    }
}
