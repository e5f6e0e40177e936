package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Cluster;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.copy.LocalCopy;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.PageBuilder;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.Topics;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.springframework.stereotype.Component;

/** The local copy that every answer but logs and blobs comes from. */
@Component
public final class ViewCopy implements AutoCloseable {

    private static final String FRESHNESS = Freshness.class.getName();

    private final ViewProjection projection;
    private final LocalCopy copy;

    ViewCopy(Cluster cluster, Watchers watchers, Clock clock, GatewaySettings settings, TopicSettings topics) {
        projection = new ViewProjection(topics.keeps(Topics.AUDIT));
        copy = new LocalCopy("views", projection, cluster, watchers, clock, settings);
    }

    public Freshness catchUp() {
        return copy.catchUp();
    }

    /** Waits, for a bounded time, for something that is known to be on its way. It asks Kafka nothing. */
    public void await(Subject subject, BooleanSupplier arrived) {
        copy.await(subject, arrived);
    }

    /** Catches up once for an HTTP request, however often it is called. */
    public Freshness catchUpFor(HttpServletRequest request) {
        if (request.getAttribute(FRESHNESS) instanceof Freshness known) {
            return known;
        }
        Freshness freshness = catchUp();
        request.setAttribute(FRESHNESS, freshness);
        return freshness;
    }

    public Map<TopicPartition, Long> positions() {
        return copy.positions();
    }

    public boolean hasCaughtUp() {
        return copy.hasCaughtUp();
    }

    /**
     * Empty while the copy is not current.
     *
     * @throws IllegalStateException if it is, and lacks a record that could not be read
     */
    public Optional<Set<String>> blobsInUse() {
        return copy.readWhole(store -> {
            UnreadViews.requireNone(store);
            return BlobUses.all(store);
        });
    }

    @Override
    public void close() {
        copy.close();
    }

    Collection<NodeStatus> nodes() {
        return projection.nodes();
    }

    boolean isInDoubt() {
        return copy.isInDoubt();
    }

    Store store() {
        return copy.store();
    }

    /** The rows after the cursor that pass a test of their keys. */
    <T> Page<T> page(Table<T> table, Paging paging, Predicate<String> wanted) {
        var page = new PageBuilder<T>(paging);
        store().scan(
                        table,
                        paging.after(),
                        row -> !wanted.test(row.key()) || page.offer(row.key(), row.bytes(), row::value));
        return page.build();
    }
}
