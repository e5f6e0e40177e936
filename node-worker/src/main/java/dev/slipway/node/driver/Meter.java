package dev.slipway.node.driver;

import dev.slipway.schemas.status.Progress;

/** Turns a count of bytes done into progress with a speed and a time left. */
public final class Meter {

    private final long totalBytes;
    private final long beganAt = System.nanoTime();

    public Meter(long totalBytes) {
        this.totalBytes = totalBytes;
    }

    public Progress at(long bytes) {
        long done = Math.min(bytes, totalBytes);
        long speed = (long) (done * 1e9 / Math.max(1, System.nanoTime() - beganAt));
        return new Progress(done, totalBytes, speed, speed == 0 ? null : (totalBytes - done) / speed);
    }
}
