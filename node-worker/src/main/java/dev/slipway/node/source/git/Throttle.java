package dev.slipway.node.source.git;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.DetachedProcess;
import dev.slipway.node.transfer.Pace;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Holds one run of git to the node's rate. Git has no limit of its own, so it is paused while what it has received is paid for, and
 * its full socket then holds the server back, whatever the protocol.
 */
final class Throttle implements Command.Wait {
    private static final Duration GLANCE = Duration.ofMillis(10);

    private final Pace pace;
    private final LongSupplier received;
    private long paid;
    private boolean paused;

    Throttle(Pace pace, LongSupplier received) {
        this.pace = pace;
        this.received = received;
    }

    /** The bytes that count so far. They grow during a pause, which therefore is no silence. */
    long progress() {
        return pace.isUnlimited() ? received.getAsLong() : paid;
    }

    @Override
    public Optional<Exit> forExit(DetachedProcess git, Duration timeout) throws IOException, InterruptedException {
        if (pace.isUnlimited()) {
            return git.awaitExit(timeout);
        }
        long began = System.nanoTime();
        Optional<Exit> exit = Optional.empty();
        while (exit.isEmpty() && System.nanoTime() - began < timeout.toNanos()) {
            long owed = Math.max(0, received.getAsLong() - paid);
            // A quarter of a second's worth may be owed, so that signals are few.
            boolean pause = owed > (paused ? 0 : pace.bytesPerSecond() / 4);
            if (pause != paused) {
                git.setPaused(pause);
                paused = pause;
            }
            int portion = pace.portion((int) Math.min(owed, Integer.MAX_VALUE));
            pace.pay(portion);
            paid += portion;
            exit = git.awaitExit(portion < owed ? Duration.ZERO : GLANCE);
        }
        return exit;
    }
}
