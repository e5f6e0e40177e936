package dev.slipway.origin;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;

/** Sees one call through. An interrupt ends it at once, and so does silence. */
final class Watch {
    private static final long LOOK_MILLIS = 200;

    /** A blocked socket does not feel an interrupt, so each caller has one of these wait for it. */
    private static final ExecutorService WAITERS = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "http-service");
        thread.setDaemon(true);
        return thread;
    });

    private final String place;
    private final Duration silence;
    private volatile long movedAt = AwakeClock.nanoTime();

    Watch(String place, Duration silence) {
        this.place = place;
        this.silence = silence;
    }

    <T> T await(Origin.Call call, Callable<T> exchange) throws Fault, InterruptedException {
        Future<T> result = WAITERS.submit(exchange);
        try {
            while (AwakeClock.nanoTime() - movedAt < silence.toNanos()) {
                try {
                    return result.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException notYet) {
                    // Whether bytes still move is for the loop to say.
                }
            }
            throw Fault.passing("silence").at(place);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException cut) {
                throw Fault.of(cut).at(place);
            } else if (e.getCause() instanceof Fault fault) {
                throw fault.at(place);
            }
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
        } finally {
            call.abort();
            result.cancel(true);
        }
    }

    /** Returns how many bytes that was, which is the limit at most. */
    long copy(InputStream in, OutputStream out, long limit, LongConsumer copied) throws IOException {
        byte[] buffer = new byte[16 << 10];
        long total = 0;
        while (total < limit) {
            int count = in.read(buffer, 0, (int) Math.min(buffer.length, limit - total));
            if (count < 0) {
                break;
            }
            out.write(buffer, 0, count);
            total += count;
            movedAt = AwakeClock.nanoTime();
            copied.accept(total);
        }
        return total;
    }
}
