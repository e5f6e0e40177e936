package dev.slipway.gateway.monitor;

import dev.slipway.gateway.log.Logs;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.stereotype.Component;

/**
 * How far the orchestrators and this gateway are behind. It asks the brokers, at each scrape and at no other time: a
 * consumer that is stuck or dead cannot tell its own lag.
 */
@Component
final class ConsumerLag {

    private static final Logger log = LoggerFactory.getLogger(ConsumerLag.class);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final String ORCHESTRATOR_GROUP = "slipway.orchestrator";
    private static final List<TopicPartition> ORCHESTRATOR_INPUTS = Stream.of(
                    Topics.REQUESTS, Topics.STAGE_EVENTS, Topics.FLEET_CHANGES, Topics.HEARTBEATS)
            .flatMap(topic -> topic.allPartitions().stream())
            .toList();

    private final KafkaProperties kafka;
    private final ViewCopy views;
    private final Logs logs;
    private final MultiGauge lag;
    private volatile boolean answered;

    ConsumerLag(KafkaProperties kafka, ViewCopy views, Logs logs, Meters meters) {
        this.kafka = kafka;
        this.views = views;
        this.logs = logs;
        lag = MultiGauge.builder(Meters.LAG).description(Meters.LAG_DESCRIPTION).register(meters.registry());
        Gauge.builder("slipway.kafka.up", () -> answered ? 1 : 0)
                .description("1 if Kafka answered this gateway during the scrape")
                .register(meters.registry());
        meters.beforeEachScrape(this::refresh);
    }

    private void refresh() {
        List<MultiGauge.Row<Number>> rows = List.of();
        try {
            rows = measure();
        } catch (ExecutionException | TimeoutException | KafkaException e) {
            log.debug("Could not measure the consumers' lag", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        answered = !rows.isEmpty();
        lag.register(rows, true);
    }

    private List<MultiGauge.Row<Number>> measure() throws InterruptedException, ExecutionException, TimeoutException {
        Map<TopicPartition, Long> gateway = new HashMap<>(views.positions());
        gateway.putAll(logs.positions());
        Set<TopicPartition> all = new HashSet<>(ORCHESTRATOR_INPUTS);
        all.addAll(gateway.keySet());

        Admin admin = Admin.create(KafkaConfigBuilder.of(kafka).admin().build());
        try {
            var commits = admin.listConsumerGroupOffsets(ORCHESTRATOR_GROUP).partitionsToOffsetAndMetadata();
            var firsts = offsets(admin, ORCHESTRATOR_INPUTS, OffsetSpec.earliest());
            var ends = offsets(admin, all, OffsetSpec.latest());
            KafkaFuture.allOf(commits, firsts, ends).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);

            Map<TopicPartition, Long> orchestrator = new HashMap<>(firsts.get());
            for (TopicPartition partition : ORCHESTRATOR_INPUTS) {
                OffsetAndMetadata commit = commits.get().get(partition);
                if (commit != null) {
                    orchestrator.merge(partition, commit.offset(), Math::max);
                }
            }
            return Stream.concat(rows("orchestrator", orchestrator, ends.get()), rows("gateway", gateway, ends.get()))
                    .toList();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private static KafkaFuture<Map<TopicPartition, Long>> offsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetSpec which) {
        return admin.listOffsets(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which)))
                .all()
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().offset())));
    }

    private static Stream<MultiGauge.Row<Number>> rows(
            String consumer, Map<TopicPartition, Long> positions, Map<TopicPartition, Long> ends) {
        Map<String, Long> byTopic = new HashMap<>();
        positions.forEach((partition, position) -> byTopic.merge(
                partition.topic(), Math.max(0, ends.getOrDefault(partition, position) - position), Long::sum));
        return byTopic.entrySet().stream()
                .map(topic ->
                        MultiGauge.Row.of(Tags.of("consumer", consumer, "topic", topic.getKey()), topic.getValue()));
    }
}
