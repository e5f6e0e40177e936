package dev.slipway.gateway.deadletter;

import dev.slipway.gateway.copy.Cluster;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryUnavailableException;
import dev.slipway.schemas.wire.UnreadableRecordException;
import dev.slipway.schemas.wire.WireFormat;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.springframework.stereotype.Component;

/** Reads the dead letters from Kafka when someone asks. They are seldom wanted, so no gateway keeps a copy. */
@Component
final class DeadLetters {

    private static final TopicPartition PARTITION = new TopicPartition(Topics.DEAD_LETTERS.name(), 0);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Cluster cluster;
    private final WireFormat wire;
    private final Clock clock;

    /** Each reader holds a fetch of several MiB. */
    private final Semaphore readers = new Semaphore(4);

    DeadLetters(Cluster cluster, WireFormat wire, Clock clock) {
        this.cluster = cluster;
        this.wire = wire;
        this.clock = clock;
    }

    /** At least {@code count} of those below an ID, if there are that many, newest first. */
    List<DeadLetterJson> before(long id, int count) {
        return read(reading -> {
            List<DeadLetterJson> found = new ArrayList<>();
            // Transaction markers and aborted letters take offsets too, so one step back may not find enough.
            for (long to = Math.min(id, reading.end); to > reading.first && found.size() < count; to -= 2L * count) {
                List<DeadLetterJson> step = reading.between(to - 2L * count, to, DeadLetterJson::of);
                Collections.reverse(step);
                found.addAll(step);
            }
            return found;
        });
    }

    Optional<DeadLetterJson.WithValue> find(long id) {
        return read(reading ->
                reading.between(id, id + 1, DeadLetterJson::withValue).stream().findFirst());
    }

    private <T> T read(Function<Reading, T> work) {
        if (!readers.tryAcquire()) {
            throw ApiException.unavailable("This gateway is busy reading the dead letters for others.");
        }
        try {
            KafkaConsumer<String, byte[]> consumer = cluster.consumer("dead-letters");
            try {
                return work.apply(new Reading(consumer));
            } finally {
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
        } catch (KafkaException | RegistryUnavailableException e) {
            throw ApiException.unavailable(
                    "The dead letters cannot be read while Kafka or the schema registry is away.");
        } finally {
            readers.release();
        }
    }

    private final class Reading {

        private final KafkaConsumer<String, byte[]> consumer;
        private final Instant deadline = clock.instant().plus(PATIENCE);
        private final long first;
        private final long end;

        Reading(KafkaConsumer<String, byte[]> consumer) {
            this.consumer = consumer;
            consumer.assign(List.of(PARTITION));
            first = consumer.beginningOffsets(List.of(PARTITION), PATIENCE).getOrDefault(PARTITION, 0L);
            end = consumer.endOffsets(List.of(PARTITION), PATIENCE).getOrDefault(PARTITION, 0L);
        }

        /** From the first offset up to but without the second, oldest first. */
        <T> List<T> between(long from, long to, BiFunction<Long, DeadLetter, T> keep) {
            List<T> found = new ArrayList<>();
            consumer.seek(PARTITION, Math.max(from, first));
            while (consumer.position(PARTITION, PATIENCE) < Math.min(to, end)) {
                if (clock.instant().isAfter(deadline)) {
                    throw ApiException.unavailable("Kafka did not deliver the dead letters in time.");
                }
                for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
                    if (record.offset() < to && record.value() != null) {
                        found.add(keep.apply(record.offset(), decode(record)));
                    }
                }
            }
            return found;
        }

        /** One that is itself unreadable is shown as a letter about itself. */
        private DeadLetter decode(ConsumerRecord<String, byte[]> record) {
            try {
                return wire.decode(Topics.DEAD_LETTERS, record.value());
            } catch (UnreadableRecordException e) {
                return DeadLetter.newBuilder()
                        .setTopic(record.topic())
                        .setOffset(record.offset())
                        .setValue(ByteBuffer.wrap(record.value()))
                        .setReason(e.toString())
                        .setTime(Instant.ofEpochMilli(record.timestamp()))
                        .build();
            }
        }
    }
}
