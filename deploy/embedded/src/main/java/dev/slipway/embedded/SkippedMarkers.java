package dev.slipway.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
 * ends as the coordinator decided, so a commit stays whole. Kafka's own tools can only abort.
 *
 * <p>The decision is in the coordinator's log until compaction leaves only a producer's last record there. After that
 * the epoch identifies a transaction, since Kafka 4 ends each with the epoch after that of its data: in its markers, and
 * in the record that completes it. The outcome of another transaction is never taken for it.
 *
 * <p>It reads every log before the broker starts, so it is done for a folder only until it leaves nothing open. A crash
 * midway does no harm.
 */
final class SkippedMarkers {

    static final String DONE = "markers-checked";

    private static final Logger log = LoggerFactory.getLogger(SkippedMarkers.class);
    private static final String COORDINATOR = new TopicPartition(Topic.TRANSACTION_STATE_TOPIC_NAME, 0).toString();

    private final Path logs;
    private final List<Open> open = new ArrayList<>();

    /** The coordinator's last record of each transactional ID. */
    private final Map<String, TransactionMetadata> latest = new HashMap<>();

    /** The last transaction of a producer in each partition, if the coordinator holds it to be complete. */
    private final Map<String, Map<Long, Ending>> decided = new HashMap<>();

    /** For the epoch of each open transaction, how transactions of that epoch are seen to have ended. */
    private final Map<Epoch, Set<Ending>> traces = new HashMap<>();

    private int coordinatorEpoch;
    private boolean complete = true;

    private record Epoch(long producerId, int number) {}

    private record Open(String partition, PartitionLog log, Epoch epoch) {}

    private record Ending(short producerEpoch, ControlRecordType outcome) {}

    private SkippedMarkers(Path logs) {
        this.logs = logs;
    }

    static void write(Path logs) throws IOException {
        if (!Files.exists(logs.resolve(DONE))
                && (!hasSegments(logs.resolve(COORDINATOR)) || new SkippedMarkers(logs).endAll())) {
            DurableFile.replace(logs.resolve(DONE), new byte[0]);
        }
    }

    /** Returns whether all that is still open is the coordinator's to end. */
    private boolean endAll() throws IOException {
        List<String> partitions = partitions();
        partitions.forEach(partition -> scan(partition, open::add));
        open.forEach(transaction -> traces.put(transaction.epoch(), new HashSet<>()));
        PartitionLog.read(logs.resolve(COORDINATOR), this::replay);
        open.removeIf(this::isOngoing);
        if (open.stream().anyMatch(transaction -> decisionOn(transaction).isEmpty())) {
            // Only now is it known whose markers to look for.
            partitions.forEach(partition -> scan(partition, again -> {}));
        }
        for (Open transaction : open) {
            end(transaction);
        }
        return complete;
    }

    private List<String> partitions() throws IOException {
        return PartitionLog.folders(logs).stream()
                .map(folder -> String.valueOf(folder.getFileName()))
                .filter(name -> !name.equals(COORDINATOR))
                .toList();
    }

    /** Adds the partition's markers to the traces, and gives each transaction that has none. */
    private void scan(String partition, Consumer<Open> unended) {
        Map<Long, Epoch> begun = new HashMap<>();
        try {
            PartitionLog read = PartitionLog.read(logs.resolve(partition), batch -> {
                if (batch.isControlBatch()) {
                    Epoch ended = begun.remove(batch.producerId());
                    if (ended != null) {
                        batch.forEach(marker ->
                                trace(ended, new Ending(batch.producerEpoch(), ControlRecordType.parse(marker.key()))));
                    }
                } else if (batch.isTransactional()) {
                    begun.put(batch.producerId(), new Epoch(batch.producerId(), batch.producerEpoch()));
                }
            });
            begun.values().forEach(epoch -> unended.accept(new Open(partition, read, epoch)));
        } catch (IOException e) {
            // The broker may well do without the damaged part.
            log.error("Could not check the transactions in {}: {}", partition, e.getMessage());
            complete = false;
        }
    }

    private void replay(RecordBatch batch) {
        // A coordinator's epoch is that of its partition's leader.
        coordinatorEpoch = batch.partitionLeaderEpoch();
        for (var record : batch) {
            if (TransactionLog.read(record.key(), record.value()) instanceof TransactionLog.TxnRecord entry) {
                replay(entry.metadata());
            }
        }
    }

    private void replay(TransactionMetadata transaction) {
        TransactionMetadata before = latest.put(transaction.transactionalId(), transaction);
        transaction
                .topicPartitions()
                .forEach(partition -> decidedIn(partition.toString()).remove(transaction.producerId()));
        if (transaction.state() != TransactionState.COMPLETE_COMMIT
                && transaction.state() != TransactionState.COMPLETE_ABORT) {
            return;
        }
        ControlRecordType outcome = transaction.state() == TransactionState.COMPLETE_COMMIT
                ? ControlRecordType.COMMIT
                : ControlRecordType.ABORT;
        // The record that completes a transaction no longer lists its partitions.
        if (before != null) {
            var ending = new Ending(before.producerEpoch(), outcome);
            before.topicPartitions()
                    .forEach(partition -> decidedIn(partition.toString()).put(before.producerId(), ending));
        }
        if (transaction.clientTransactionVersion().supportsEpochBump()) {
            trace(
                    new Epoch(transaction.producerId(), transaction.producerEpoch() - 1),
                    new Ending(transaction.producerEpoch(), outcome));
        }
    }

    private void trace(Epoch epoch, Ending ending) {
        Set<Ending> endings = traces.get(epoch);
        if (endings != null) {
            endings.add(ending);
        }
    }

    private Map<Long, Ending> decidedIn(String partition) {
        return decided.computeIfAbsent(partition, unused -> new HashMap<>());
    }

    private boolean isOngoing(Open transaction) {
        return latest.values().stream()
                .filter(held -> held.producerId() == transaction.epoch().producerId())
                .flatMap(held -> held.topicPartitions().stream())
                .anyMatch(partition -> partition.toString().equals(transaction.partition()));
    }

    private Optional<Ending> decisionOn(Open transaction) {
        return Optional.ofNullable(
                decidedIn(transaction.partition()).get(transaction.epoch().producerId()));
    }

    /** An older client has many transactions in one epoch, and their markers say nothing about each other. */
    private Optional<Ending> traceOf(Open transaction) {
        Set<Ending> endings = traces.getOrDefault(transaction.epoch(), Set.of());
        return endings.stream()
                .filter(ending -> endings.size() == 1
                        && ending.producerEpoch() == transaction.epoch().number() + 1)
                .findFirst();
    }

    private void end(Open transaction) throws IOException {
        long producer = transaction.epoch().producerId();
        Ending ending = decisionOn(transaction).or(() -> traceOf(transaction)).orElse(null);
        if (ending == null) {
            log.error(
                    "Producer {} left a transaction open in {}, and no log says any more how it ended."
                            + " Readers of committed records cannot get past it",
                    producer,
                    transaction.partition());
            complete = false;
            return;
        }
        // Without this file the broker builds the segment's indexes anew, that of aborted transactions too.
        Files.deleteIfExists(logs.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME));
        transaction
                .log()
                .append(producer, ending.producerEpoch(), new EndTransactionMarker(ending.outcome(), coordinatorEpoch));
        log.warn(
                "Wrote the {} marker that {} lacked for producer {}",
                ending.outcome(),
                transaction.partition(),
                producer);
    }

    private static boolean hasSegments(Path folder) throws IOException {
        return Files.isDirectory(folder) && !PartitionLog.segments(folder).isEmpty();
    }
}
