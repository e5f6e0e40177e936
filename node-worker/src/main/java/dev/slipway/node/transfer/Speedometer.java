package dev.slipway.node.transfer;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Bytes a second over the last few seconds. Times are nanoseconds of one clock. Not for several threads. */
public final class Speedometer {

    private static final long WINDOW = Duration.ofSeconds(3).toNanos();
    private static final long RESOLUTION = Duration.ofMillis(50).toNanos();

    private final Deque<Sample> samples = new ArrayDeque<>();
    private Sample latest;

    public Speedometer(long now) {
        latest = new Sample(now, 0);
        samples.add(latest);
    }

    /** Takes the count of all bytes so far. */
    public void record(long now, long bytes) {
        latest = new Sample(now, bytes);
        if (now - samples.getLast().time() >= RESOLUTION) {
            samples.addLast(latest);
        }
        while (samples.size() > 2 && now - samples.getFirst().time() > WINDOW) {
            samples.removeFirst();
        }
    }

    public double bytesPerSecond() {
        Sample oldest = samples.getFirst();
        return (latest.bytes() - oldest.bytes()) * 1e9 / Math.max(1, latest.time() - oldest.time());
    }

    private record Sample(long time, long bytes) {}
}
