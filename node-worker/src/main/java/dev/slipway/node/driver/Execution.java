package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.schemas.node.Briefing;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/** One run of a workload, from a start to its stop. */
public interface Execution {

    /** How it ended, or empty if it still runs after this long or has come to a {@link #halt}. Cheap enough to call in a loop. */
    Optional<Exit> awaitExit(Duration timeout) throws InterruptedException;

    /** The process that all its others descend from, if it has any here. Any thread may ask. */
    default OptionalLong firstProcess() throws IOException {
        return OptionalLong.empty();
    }

    /** When it ended, if that is on record. It may be long before a worker learns of it. */
    default Optional<Instant> endedAt() {
        return Optional.empty();
    }

    /**
     * Asks it to end, kills it after {@code grace}, and returns once none of its descendants is left. It is called also
     * after an exit, and may be called again. Afterwards there is nothing to adopt.
     */
    void stop(Duration grace) throws IOException, InterruptedException;

    /** Returns once work that the start has set going elsewhere is done. It is called after an adoption too. */
    default void awaitSetUp(Steps steps) throws StepFailure, IOException, InterruptedException {}

    /** The service has come up, and is about to be reported as RUNNING. It is told again after each restart. */
    default void cameUp() throws IOException {}

    /** Follows its neighbours and callers. It is called on a thread of its own, again and again, and never during a stop. */
    default void takeUp(Briefing briefing) throws IOException, InterruptedException {}

    /** Why it stands still without having ended, if it does. Asking may set it going again, once the cause has gone. */
    default Optional<Halt> halt() {
        return Optional.empty();
    }

    /** Where a health check reaches the port of this name, given where the node publishes it. */
    default Endpoint endpoint(String port, Endpoint published) {
        return published;
    }
}
