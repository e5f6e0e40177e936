package dev.slipway.gateway.log;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Projection;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps the newest lines of each environment. Over its own limit an environment loses its oldest lines, and over the
 * limit for all the largest does, so a chatty workload costs nobody else their logs.
 */
final class LogProjection implements Projection {

    /** The environment, then a {@link LogKey}. */
    static final Table<LogBatch> LINES = Table.of("lines", LogBatch.class);

    /** {@link #ownerOf}, then the generation. Kept apart, so that the cause of a failure outlives the lines around it. */
    static final Table<LogBatch> LAST_OUTPUT = Table.of("last-output", LogBatch.class);

    /** The environment. The value is the bytes of its lines. */
    private static final Table<String> SIZES = Table.ofText("size");

    /** {@link #ownerOf}. The value is how many last outputs it has. */
    private static final Table<String> LAST_OUTPUT_COUNTS = Table.ofText("last-output-count");

    /** A deployment's error names one of the first instances to fail. */
    private static final int LAST_OUTPUTS_KEPT = 32;

    private static final Duration LAST_OUTPUT_MEMORY = Duration.ofDays(7);

    private final long environmentLimit;
    private final long totalLimit;
    private final Map<String, Long> sizes = new HashMap<>();

    LogProjection(GatewaySettings.Limits limits) {
        environmentLimit = limits.environmentLogs().toBytes();
        totalLimit = limits.allLogs().toBytes();
    }

    @Override
    public List<Topic<?>> topics() {
        return List.of(Topics.LOGS);
    }

    @Override
    public int layout() {
        return 2;
    }

    @Override
    public void resume(Store store) {
        sizes.clear();
        store.all(SIZES, row -> Map.entry(row.key(), Long.valueOf(row.value())))
                .forEach(size -> sizes.put(size.getKey(), size.getValue()));
    }

    @Override
    public void apply(Change change, Batch batch) {
        if (!(change.value() instanceof LogBatch lines)) {
            return;
        }
        String environment = lines.getEnvironment();
        String deployment = lines.getDeploymentId();
        if (lines.getKind() == LogBatchKind.LINES) {
            String key = LogKey.of(change.offset(), lines).toString();
            batch.put(LINES.under(environment), key, lines);
            resize(environment, key.length() + (long) AvroBytes.encode(lines).length, batch);
            batch.wake(Subject.Kind.LOGS.named(environment));
        } else if (lines.getKind() == LogBatchKind.LAST_OUTPUT && deployment != null) {
            keepLastOutput(
                    ownerOf(environment, deployment), lines, change.time().plus(LAST_OUTPUT_MEMORY), batch);
        }
    }

    @Override
    public void tidy(Store store, Batch batch, Predicate<TopicPartition> atEnd) {
        long share = fairShare();
        List<String> over = sizes.entrySet().stream()
                .filter(size -> size.getValue() > share)
                .map(Map.Entry::getKey)
                .toList();
        // Trimming well below the limit makes trims rare.
        over.forEach(environment -> store.scan(LINES.under(environment), "", row -> {
            batch.delete(LINES.under(environment), row.key());
            return resize(environment, -(row.key().length() + (long) row.bytes()), batch) > share - share / 10;
        }));
    }

    /** The most that one environment may keep, such that all together stay within the total limit. */
    private long fairShare() {
        long[] ascending =
                sizes.values().stream().mapToLong(Long::longValue).sorted().toArray();
        long left = totalLimit;
        for (int index = 0; index < ascending.length; index++) {
            long share = left / (ascending.length - index);
            if (ascending[index] > share) {
                return Math.min(share, environmentLimit);
            }
            left -= ascending[index];
        }
        return environmentLimit;
    }

    private long resize(String environment, long change, Batch batch) {
        long size = sizes.merge(environment, change, Long::sum);
        batch.put(SIZES, environment, Long.toString(size));
        return size;
    }

    /** With the environment, as a node may speak only for those that it serves, whichever deployment it names. */
    static String ownerOf(String environment, String deployment) {
        return environment + " " + deployment;
    }

    private static void keepLastOutput(String owner, LogBatch lines, Instant expiry, Batch batch) {
        int kept = batch.get(LAST_OUTPUT_COUNTS, owner).map(Integer::valueOf).orElse(0);
        if (kept < LAST_OUTPUTS_KEPT) {
            String generation = Long.toString(lines.getGeneration());
            batch.put(LAST_OUTPUT.under(owner), generation, lines);
            batch.expire(LAST_OUTPUT.under(owner), generation, expiry);
            batch.put(LAST_OUTPUT_COUNTS, owner, Integer.toString(kept + 1));
            batch.expire(LAST_OUTPUT_COUNTS, owner, expiry);
        }
    }
}
