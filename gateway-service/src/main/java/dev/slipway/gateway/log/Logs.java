package dev.slipway.gateway.log;

import dev.slipway.gateway.copy.Cluster;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.copy.LocalCopy;
import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.schemas.status.DeploymentStatus;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The local copy of the logs. It has a thread of its own, so that a flood of output delays no other answer. */
@Component
public final class Logs implements AutoCloseable {

    private final LocalCopy copy;
    private final Watchers watchers;

    Logs(Cluster cluster, Watchers watchers, Clock clock, GatewaySettings settings) {
        this.watchers = watchers;
        copy = new LocalCopy("logs", new LogProjection(settings.limits()), cluster, watchers, clock, settings);
    }

    public Freshness catchUp() {
        return copy.catchUp();
    }

    /** For a thread that must not wait. */
    public CompletableFuture<Freshness> startCatchingUp() {
        return copy.startCatchingUp();
    }

    public Map<TopicPartition, Long> positions() {
        return copy.positions();
    }

    /** The last lines that a generation printed before it failed. */
    public List<String> lastOutput(DeploymentStatus deployment, long generation) {
        String owner = LogProjection.ownerOf(deployment.getEnvironment(), deployment.getId());
        return copy.store().get(LogProjection.LAST_OUTPUT.under(owner), Long.toString(generation)).stream()
                .flatMap(batch -> batch.getLines().stream())
                .map(line -> LogText.printable(line.getText()))
                .toList();
    }

    @Override
    public void close() {
        copy.close();
    }

    /**
     * Whether a source has fallen silent and all that it printed is here. The test never waits, since a few threads
     * serve all streams: the subject's watchers are woken when it is worth asking again.
     */
    BooleanSupplier hasAllOf(BooleanSupplier silent, Subject subject) {
        return new BooleanSupplier() {
            private @Nullable CompletableFuture<Freshness> lastLines;

            @Override
            public boolean getAsBoolean() {
                if (!silent.getAsBoolean()) {
                    lastLines = null;
                    return false;
                }
                if (lastLines == null || lastLines.getNow(Freshness.CURRENT) == Freshness.BEHIND) {
                    lastLines = copy.startCatchingUp();
                    var unused = lastLines.thenRun(() -> watchers.wake(subject));
                }
                return lastLines.getNow(Freshness.BEHIND) != Freshness.BEHIND;
            }
        };
    }

    Store store() {
        return copy.store();
    }
}
