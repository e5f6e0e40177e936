package dev.slipway.standalone.backup;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.standalone.CannotRunException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * A point between two of the orchestrator's transactions. If two checkpoints are equal, it has committed nothing in the
 * time between them, so all that was read meanwhile fits together. That holds whether or not it was paused.
 *
 * @param ends of all that only the orchestrator writes
 * @param processed how far it has come in its inputs
 */
record Checkpoint(Map<TopicPartition, Long> ends, Map<TopicPartition, Long> processed) {

    private static final String GROUP = "slipway.orchestrator";

    /** Gateways write the tokens and the notifications. A fleet change is an input too. */
    private static final List<String> OUTPUTS = Stream.concat(
                    Topics.ALL.stream()
                            .filter(topic -> topic.compacted()
                                    ? !topic.equals(Topics.TOKENS) && !topic.equals(Topics.NOTIFICATIONS)
                                    : topic.equals(Topics.FLEET_CHANGES))
                            .map(Topic::name),
                    Topics.CHANGELOGS.stream())
            .toList();

    /** Longer than {@code up} takes to notice the lock and then to commit what it has in hand. */
    private static final Duration QUIET = Duration.ofSeconds(1);

    /** Empty while a transaction is open. */
    static Optional<Checkpoint> now(KafkaClient kafka) throws InterruptedException {
        Optional<Map<TopicPartition, Long>> ends = kafka.settledEnds(kafka.partitionsOf(OUTPUTS));
        return ends.isEmpty() ? Optional.empty() : Optional.of(new Checkpoint(ends.get(), kafka.offsetsOf(GROUP)));
    }

    /** Waits until the orchestrator stands still. */
    static Checkpoint await(KafkaClient kafka) throws InterruptedException {
        long deadline = System.nanoTime() + KafkaClient.TIMEOUT.toNanos();
        Optional<Checkpoint> last = now(kafka);
        while (System.nanoTime() - deadline < 0) {
            Thread.sleep(QUIET.toMillis());
            Optional<Checkpoint> next = now(kafka);
            if (next.isPresent() && next.equals(last)) {
                return next.get();
            }
            last = next;
        }
        throw new CannotRunException("The orchestrator did not come to rest within %d s, so no backup was made."
                .formatted(KafkaClient.TIMEOUT.toSeconds()));
    }
}
