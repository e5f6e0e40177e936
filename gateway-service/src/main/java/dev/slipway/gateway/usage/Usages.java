package dev.slipway.gateway.usage;

import dev.slipway.gateway.copy.Cluster;
import dev.slipway.gateway.copy.LocalCopy;
import dev.slipway.gateway.copy.OnDemand;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** What nodes and their instances use. Linked nodes report only for a while after some gateway has asked. */
@Component
public final class Usages implements AutoCloseable {
    /** Changes whenever any gateway asks. */
    public static final Subject WANTED = Subject.Kind.USAGE.named("wanted");

    static final Subject REPORTED = Subject.Kind.USAGE.named("reported");

    /** A third of the time for which a node goes on. */
    private static final Duration ASK_EVERY = Duration.ofSeconds(10);

    private final UsageProjection projection;
    private final OnDemand copy;
    private final NodeKeys linked;
    private final Publisher publisher;
    private final AtomicLong askedAt = new AtomicLong(System.nanoTime() - ASK_EVERY.toNanos());

    Usages(
            Cluster cluster,
            Watchers watchers,
            Clock clock,
            GatewaySettings settings,
            NodeKeys linked,
            Publisher publisher) {
        this.linked = linked;
        this.publisher = publisher;
        projection = new UsageProjection(clock);
        copy = new OnDemand(() -> new LocalCopy("usage", projection, cluster, watchers, clock, settings));
    }

    /** From now on {@link #WANTED} changes. */
    public void listen() {
        copy.get();
    }

    /** Has linked nodes report, unless they have just been asked. */
    public void ask() {
        listen();
        long last = askedAt.get();
        long now = System.nanoTime();
        if (now - last >= ASK_EVERY.toNanos() && linked.exist() && askedAt.compareAndSet(last, now)) {
            // Nobody waits for it, so a scrape is answered while Kafka is away.
            var unused = CompletableFuture.runAsync(
                    () -> publisher.publish(Topics.USAGE, "", Usage.newBuilder().build(), "usage"));
        }
    }

    List<UsageProjection.Report> fresh() {
        listen();
        return projection.fresh();
    }

    @Override
    public void close() {
        copy.close();
    }
}
