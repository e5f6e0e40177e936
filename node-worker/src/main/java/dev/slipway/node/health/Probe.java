package dev.slipway.node.health;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** One way of asking a workload whether it is well. */
public interface Probe {

    /** What a healthy answer is, in words that hold nothing private. */
    String expectation();

    /**
     * What was found instead, if anything.
     *
     * @throws InterruptedIOException if there is no answer in time
     */
    Optional<Finding> ask(Duration timeout) throws IOException, InterruptedException;
}
