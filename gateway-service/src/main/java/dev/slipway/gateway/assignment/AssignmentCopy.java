package dev.slipway.gateway.assignment;

import dev.slipway.gateway.copy.Cluster;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.copy.LocalCopy;
import dev.slipway.gateway.copy.OnDemand;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSettings;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.springframework.stereotype.Component;

/** A copy of the assignments. It is begun when it is first needed, so a cluster without links or secrets has none. */
@Component
public final class AssignmentCopy implements AutoCloseable {

    private final Topic<Assignment> topic;
    private final OnDemand copy;

    AssignmentCopy(Cluster cluster, Watchers watchers, Clock clock, GatewaySettings settings, TopicSettings topics) {
        topic = topics.assignments();
        copy = new OnDemand(() ->
                new LocalCopy("assignments", new AssignmentProjection(topic), cluster, watchers, clock, settings));
    }

    /** See {@link LocalCopy#vouch}. */
    public CompletableFuture<Optional<BooleanSupplier>> vouch() {
        return copy.get().vouch();
    }

    public boolean isConnected() {
        return copy.get().isConnected();
    }

    /** Everything of this node's partition before it has been applied. */
    public long position(String node) {
        return copy.get().positions().getOrDefault(new TopicPartition(topic.name(), topic.partitionOf(node)), 0L);
    }

    /** From the key of each of the node's assignments to the offset of its last record. */
    public Map<String, Long> offsets(String node) {
        Map<String, Long> offsets = new HashMap<>();
        copy.get()
                .store()
                .all(AssignmentProjection.OFFSETS.under(node), row -> Map.entry(row.key(), row.value()))
                .forEach(row -> offsets.put(node + "/" + row.getKey(), Long.valueOf(row.getValue())));
        return offsets;
    }

    /** The keys of which nobody knows what is wanted. */
    public List<String> unreadable(String node) {
        return copy.get().store().all(AssignmentProjection.UNREADABLE.under(node), row -> node + "/" + row.key());
    }

    public Optional<Assignment> find(String key) {
        return copy.get().store().get(AssignmentProjection.ASSIGNMENTS, key);
    }

    /** Whether its node has this instance, or had it lately. */
    public boolean wasGiven(AssignmentKey key) {
        Store store = copy.get().store();
        return Stream.of(AssignmentProjection.OFFSETS, AssignmentProjection.FORMER, AssignmentProjection.UNREADABLE)
                .anyMatch(table -> store.get(table, key.toString()).isPresent());
    }

    public List<Assignment> of(String node) {
        return copy.get().store().all(AssignmentProjection.ASSIGNMENTS.under(node), Store.Row::value);
    }

    /**
     * For a question that may be about an assignment which another gateway has only just sent. A no is given only
     * once the copy has caught up, and a 503 is thrown if it cannot.
     */
    public boolean holds(BooleanSupplier question) {
        if (question.getAsBoolean()) {
            return true;
        }
        // This very question may have begun the copy.
        copy.get().awaitFirstTry();
        if (copy.get().catchUp() != Freshness.CURRENT) {
            throw ApiException.unavailable("This gateway has not caught up with the assignments yet.");
        }
        return question.getAsBoolean();
    }

    @Override
    public void close() {
        copy.close();
    }
}
