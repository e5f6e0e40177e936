package dev.slipway.node.reconcile;

import dev.slipway.node.NodeSettings;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/** Whether the worker has read all its assignments since it started. Until then, the journal may be out of date. */
@Component
final class CatchUp {

    private final CountDownLatch done = new CountDownLatch(1);
    private final long deadline;

    CatchUp(NodeSettings settings) {
        deadline = System.nanoTime() + settings.catchUpPatience().toNanos();
    }

    void complete() {
        done.countDown();
    }

    boolean isComplete() {
        return done.getCount() == 0;
    }

    void await() throws InterruptedException {
        done.await();
    }

    /** For a service that is down: it is better brought back on the journal's word than left down while Kafka is away. */
    void awaitUntilDeadline() throws InterruptedException {
        boolean unused = done.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
}
