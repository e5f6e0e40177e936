package dev.slipway.orchestrator.streams;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds partitions that get no further: a changelog whose restoration stands still, and any in which a transaction stays
 * open, which no reader gets past. Streams itself would wait for ever without a word.
 */
final class StuckPartitions implements StateRestoreListener, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(StuckPartitions.class);

    /** Time is counted in looks that Kafka has answered, so that an outage is not taken for a standstill. */
    private static final int LOOKS = 5;

    /** Together, the looks take longer than a broker leaves the transaction of a dead orchestrator open. */
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final Standstill restoring = new Standstill("its store's restoration stands still");
    private final Standstill transactions = new Standstill("a transaction has not ended");
    private final ScheduledExecutorService looker =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "orchestrator-progress"));
    private volatile @Nullable Admin admin;

    void watch(Properties streams) {
        var config = new StreamsConfig(streams);
        Admin client = Admin.create(
                config.getAdminConfigs(config.getString(StreamsConfig.APPLICATION_ID_CONFIG) + "-progress"));
        admin = client;
        var unused = looker.scheduleWithFixedDelay(
                () -> look(client), INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** From each partition's name to what holds it up. */
    Map<String, String> find() {
        Map<String, String> stuck = restoring.stuck();
        stuck.putAll(transactions.stuck());
        return stuck;
    }

    @Override
    public void onRestoreStart(TopicPartition partition, String store, long first, long end) {
        restoring.at(partition, first);
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {
        restoring.at(partition, offset);
    }

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long count) {
        restoring.forget(partition);
    }

    @Override
    public void onRestoreSuspended(TopicPartition partition, String store, long count) {
        restoring.forget(partition);
    }

    @Override
    public void close() {
        looker.shutdownNow();
        Admin client = admin;
        if (client != null) {
            client.close(Duration.ZERO);
        }
    }

    private void look(Admin client) {
        try {
            List<TopicPartition> partitions = partitions(client);
            // In this order, a transaction that begins in between is not seen at all.
            var ends = ends(client, partitions, IsolationLevel.READ_UNCOMMITTED);
            ends(client, partitions, IsolationLevel.READ_COMMITTED).forEach((partition, stable) -> {
                if (stable.offset() < requireNonNull(ends.get(partition)).offset()) {
                    transactions.at(partition, stable.offset());
                } else {
                    transactions.forget(partition);
                }
            });
            restoring.countLook();
            transactions.countLook();
        } catch (ExecutionException e) {
            log.debug("Could not look for stuck partitions", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static List<TopicPartition> partitions(Admin client) throws ExecutionException, InterruptedException {
        List<String> topics = Stream.concat(Topics.ALL.stream().map(Topic::name), Topics.CHANGELOGS.stream())
                .toList();
        return client.describeTopics(topics).allTopicNames().get().values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(one -> new TopicPartition(topic.name(), one.partition())))
                .toList();
    }

    private static Map<TopicPartition, ListOffsetsResultInfo> ends(
            Admin client, List<TopicPartition> partitions, IsolationLevel level)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> latest =
                partitions.stream().collect(Collectors.toMap(Function.identity(), any -> OffsetSpec.latest()));
        return client.listOffsets(latest, new ListOffsetsOptions(level)).all().get();
    }

    /** For how many looks each partition that should move has stayed at one offset. Safe for many threads. */
    private static final class Standstill {

        private record Place(long offset, int looks) {}

        private final String reason;
        private final Map<TopicPartition, Place> places = new HashMap<>();

        Standstill(String reason) {
            this.reason = reason;
        }

        synchronized void at(TopicPartition partition, long offset) {
            places.merge(partition, new Place(offset, 0), (old, now) -> old.offset() == offset ? old : now);
        }

        synchronized void forget(TopicPartition partition) {
            places.remove(partition);
        }

        synchronized void countLook() {
            places.replaceAll((partition, place) -> {
                if (place.looks() == LOOKS) {
                    log.error("{} is stuck: {}", partition, describe(place));
                }
                return new Place(place.offset(), place.looks() + 1);
            });
        }

        synchronized Map<String, String> stuck() {
            Map<String, String> stuck = new TreeMap<>();
            places.forEach((partition, place) -> {
                if (place.looks() > LOOKS) {
                    stuck.put(partition.toString(), describe(place));
                }
            });
            return stuck;
        }

        private String describe(Place place) {
            return reason + " at offset " + place.offset();
        }
    }
}
