package dev.slipway.origin;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Like {@link System#nanoTime}, but it stands still while the worker is paused or starved of processor time. A timeout
 * that fails a workload goes by this, so that the node's own slowness fails nobody. A thread asks to be woken at short
 * intervals, and the time by which it is woken late does not count. Static, as it is a fact about the whole JVM.
 */
public final class AwakeClock {

    /** Well below the 100 ms in which a control group hands out its quota, so that throttling shows. */
    private static final long TICK_NANOS = Duration.ofMillis(25).toNanos();

    /** Leaves room for the ordinary lateness of a timer. */
    private static final long LONGEST_TICK_NANOS = Duration.ofMillis(35).toNanos();

    private static final long LOOK_MILLIS = 100;

    private static Tick last = new Tick(System.nanoTime(), System.nanoTime());

    static {
        var ticker = new Thread(AwakeClock::tick, "awake-clock");
        ticker.setDaemon(true);
        ticker.start();
    }

    private AwakeClock() {}

    /** Only the difference between two readings means anything. */
    public static synchronized long nanoTime() {
        return last.awakeAt(System.nanoTime());
    }

    public static Duration since(long reading) {
        return Duration.ofNanos(nanoTime() - reading);
    }

    /** As {@link Process#waitFor(long, TimeUnit)}, by this clock. */
    public static boolean waitFor(Process process, Duration timeout) throws InterruptedException {
        long began = nanoTime();
        while (!process.waitFor(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
            if (since(began).compareTo(timeout) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static void tick() {
        while (true) {
            LockSupport.parkNanos(TICK_NANOS);
            advance();
        }
    }

    private static synchronized void advance() {
        long now = System.nanoTime();
        last = new Tick(now, last.awakeAt(now));
    }

    private record Tick(long nanoTime, long awake) {

        long awakeAt(long now) {
            return awake + Math.min(now - nanoTime, LONGEST_TICK_NANOS);
        }
    }
}
