package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Answer;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Range;
import dev.slipway.origin.Version;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One request of a download. Its own thread sends it and copies the body; all else is under the download's lock. */
final class Connection {

    private static final long SETTLED = Duration.ofMillis(500).toNanos();
    private static final long MATURE = Duration.ofSeconds(2).toNanos();
    private static final long FLOWING = Duration.ofMillis(250).toNanos();
    private static final int BUFFER_SIZE = 64 * 1024;

    private final SourceHealth source;
    private final @Nullable Range asked;
    private final Origin.Call call;
    private final long askedAt;
    private final long markWhenAsked;
    private final Speedometer speedometer;
    private final AtomicLong received = new AtomicLong();
    private final AtomicLong written = new AtomicLong();
    private volatile long heardAt;
    private volatile Range expected;
    private volatile boolean aborted;
    private boolean answered;
    private long answeredAt;

    /**
     * @param asked null for the whole artifact
     * @param mark the most bytes that the download has held so far
     */
    Connection(SourceHealth source, @Nullable Range asked, @Nullable Version unless, long mark, long now) {
        this.source = source;
        this.asked = asked;
        this.call = source.origin().call(asked, unless);
        this.askedAt = now;
        this.markWhenAsked = mark;
        this.speedometer = new Speedometer(now);
        this.heardAt = now;
        this.expected = asked == null ? new Range(0, Long.MAX_VALUE) : asked;
    }

    Answer send() throws Fault {
        return call.send();
    }

    void abort() {
        aborted = true;
        call.abort();
    }

    void accept(Answer.Bytes answer, long now) {
        Long total = answer.total();
        expected = answer.range() != null ? answer.range() : new Range(0, total == null ? Long.MAX_VALUE : total);
        answered = true;
        answeredAt = now;
        source.answeredAfter(now - askedAt);
        heardAt = now;
    }

    /**
     * Copies the body into the part. A range stops early where another connection has been; the whole artifact has to
     * be read past such places.
     *
     * @throws IOException from the disk, never from the network
     */
    void copy(Answer.Bytes answer, Part part, Cache cache, Pace pace, LongConsumer onReceived)
            throws Fault, StepFailure, IOException, InterruptedException {
        byte[] buffer = new byte[pace.portion(BUFFER_SIZE)];
        boolean sized = part.total() != null;
        long position = expected.start();
        while (position < expected.end()) {
            if (answer.range() != null && asked != null && position >= asked.start() && part.has(position)) {
                return;
            }
            int count = read(answer.body(), buffer, expected.end() - position);
            if (count < 0 && expected.end() == Long.MAX_VALUE && !aborted) {
                part.setTotal(position);
                return;
            } else if (count < 0) {
                throw Fault.passing("a cut connection");
            }
            if (!sized) {
                cache.reserve(part, roundedUp(position + count));
            }
            synchronized (part) {
                written.addAndGet(part.write(position, buffer, count));
                received.addAndGet(count);
            }
            position += count;
            source.flow().add(count, AwakeClock.nanoTime());
            onReceived.accept(count);
            pace.pay(count);
            heardAt = AwakeClock.nanoTime();
        }
        // Seeing the end of the body is what frees the connection for the next range.
        read(answer.body(), buffer, 1);
    }

    SourceHealth source() {
        return source;
    }

    @Nullable
    Range asked() {
        return asked;
    }

    long askedAt() {
        return askedAt;
    }

    boolean isAnswered() {
        return answered;
    }

    /** Whether it took the download further than it had ever been. */
    boolean hasAdvanced(Part part) {
        return written.get() > 0 && part.heldBytes() > markWhenAsked;
    }

    Duration silence(long now) {
        return Duration.ofNanos(now - heardAt);
    }

    /** Whether it has been open long enough for its speed to mean something. */
    boolean isSettled(long now) {
        return now - (answered ? answeredAt : askedAt) >= SETTLED;
    }

    /** Whether it has had time to get up to speed, even over a long distance. */
    boolean isMature(long now) {
        return answered && now - answeredAt >= MATURE;
    }

    double speed(long now) {
        speedometer.record(now, received.get());
        return speedometer.bytesPerSecond();
    }

    /** While nothing flows, a second request to the same source would only wait too, and then bring the same bytes. */
    Planner.Claim claim(SourceHealth taker, long now) {
        var rest = new Range(expected.start() + received.get(), expected.end());
        boolean flowing = answered && now - heardAt < FLOWING;
        boolean comparable = flowing || (taker != source && (answered || !source.isPeer()));
        return new Planner.Claim(rest, speed(now), comparable && isSettled(now));
    }

    private static int read(InputStream body, byte[] buffer, long most) throws Fault {
        try {
            return body.read(buffer, 0, (int) Math.min(buffer.length, most));
        } catch (IOException e) {
            throw Fault.of(e);
        }
    }

    private static long roundedUp(long size) {
        return (size / Planner.FIRST_PIECE + 1) * Planner.FIRST_PIECE;
    }
}
