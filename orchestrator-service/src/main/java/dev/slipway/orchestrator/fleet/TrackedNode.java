package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Table;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * @param heardAt in observed time
 * @param heardAtListened the same in listened time. Null unless the last heartbeat came over a link
 * @param publishedAt the {@code lastSeenAt} of the last status that was published
 */
public record TrackedNode(
        Node facts,
        boolean draining,
        long heardAt,
        @Nullable Long heardAtListened,
        Workers workers,
        Instant publishedAt) {

    /** Node. */
    public static final Table<TrackedNode> TABLE = new Table<>("node", TrackedNode.class);

    /**
     * Which worker process sent the last heartbeat, and which was the one before it.
     *
     * @param twinUntil in observed time: until when two workers are reported
     */
    public record Workers(String worker, String previousWorker, long twinUntil) {

        static final Workers NONE = new Workers("", "", 0);

        /** A restart moves on to a new worker. Only two at once go back to the one before. */
        Workers heardFrom(String next, long reportUntil) {
            return next.equals(worker)
                    ? this
                    : new Workers(next, worker, next.equals(previousWorker) ? reportUntil : twinUntil);
        }
    }

    boolean isLost() {
        return facts.state() == NodeState.LOST;
    }

    Instant lastSeenAt() {
        return facts.status().freshness().lastSeenAt();
    }

    TrackedNode published() {
        return new TrackedNode(facts, draining, heardAt, heardAtListened, workers, lastSeenAt());
    }

    TrackedNode withFacts(Node facts) {
        return new TrackedNode(facts, draining, heardAt, heardAtListened, workers, publishedAt);
    }

    TrackedNode withDraining(boolean draining) {
        return new TrackedNode(facts, draining, heardAt, heardAtListened, workers, publishedAt);
    }
}
