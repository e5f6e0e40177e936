package dev.slipway.gateway.usage;

import dev.slipway.gateway.copy.Batch;
import dev.slipway.gateway.copy.Projection;
import dev.slipway.gateway.copy.Store;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/** Keeps each node's last report for as long as it is worth showing. It is all in memory. */
final class UsageProjection implements Projection {
    /** Several intervals of any node. */
    private static final Duration FRESH_FOR = Duration.ofSeconds(45);

    record Report(Usage usage, Instant time) {}

    private final Map<String, Report> reports = new ConcurrentSkipListMap<>();
    private final Clock clock;

    UsageProjection(Clock clock) {
        this.clock = clock;
    }

    /** By node. Any thread may ask. */
    List<Report> fresh() {
        reports.values().removeIf(report -> !isFresh(report.time()));
        return List.copyOf(reports.values());
    }

    @Override
    public List<Topic<?>> topics() {
        return List.of(Topics.USAGE);
    }

    @Override
    public int layout() {
        return 1;
    }

    @Override
    public void resume(Store store) {}

    @Override
    public void apply(Change change, Batch batch) {
        if (!(change.value() instanceof Usage usage) || !isFresh(change.time())) {
            return;
        }
        if (usage.getNode().isEmpty()) {
            batch.wake(Usages.WANTED);
        } else {
            reports.put(usage.getNode(), new Report(usage, change.time()));
            batch.wake(Usages.REPORTED);
        }
    }

    @Override
    public void tidy(Store store, Batch batch, Predicate<TopicPartition> atEnd) {}

    private boolean isFresh(Instant time) {
        return time.plus(FRESH_FOR).isAfter(clock.instant());
    }
}
