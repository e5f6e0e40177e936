package dev.slipway.gateway.admission;

import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * Shares the heap among the plans that are being read and parsed. Each is within its limits, but the web server has
 * hundreds of threads, and a plan can take fifty times its size while it is parsed. So large ones take turns, and small
 * ones pass them by.
 */
final class Headroom {

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final long HEAP_PER_PARSE = 256 << 20;
    private static final int BODIES_PER_PARSE = 8;

    private final int maxBytes;
    private final Semaphore largeBodies;
    private final Semaphore bytesToParse;
    /** For a delivery to a hook, which may be far larger than a plan. */
    private final Semaphore hugeBody = new Semaphore(1, true);

    Headroom(int maxBytes) {
        Runtime jvm = Runtime.getRuntime();
        int parses = (int) Math.max(1, Math.min(jvm.availableProcessors(), jvm.maxMemory() / HEAP_PER_PARSE));
        this.maxBytes = maxBytes;
        largeBodies = new Semaphore(parses * BODIES_PER_PARSE, true);
        // Not fair, so that a small plan takes what is left while large ones queue.
        bytesToParse = new Semaphore(parses * maxBytes + Bodies.SMALL);
    }

    /** Waits for a place, which the calling thread's request keeps until its route returns. */
    void holdBody(int size) {
        Semaphore places = size > maxBytes ? hugeBody : largeBodies;
        RequestAttributes request = RequestContextHolder.currentRequestAttributes();
        acquire(places, 1);
        request.registerDestructionCallback(Headroom.class.getName(), places::release, RequestAttributes.SCOPE_REQUEST);
    }

    <T> T parse(byte[] body, Supplier<T> parser) {
        boolean mayHaveAliases = contains(body, '&') && contains(body, '*');
        int bytes = mayHaveAliases ? maxBytes : body.length;
        acquire(bytesToParse, bytes);
        try {
            return parser.get();
        } finally {
            bytesToParse.release(bytes);
        }
    }

    private static void acquire(Semaphore room, int amount) {
        try {
            if (room.tryAcquire(amount, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ApiException.unavailable("This gateway is busy with other large plans. Nothing was changed.");
    }

    private static boolean contains(byte[] body, char wanted) {
        for (byte each : body) {
            if (each == wanted) {
                return true;
            }
        }
        return false;
    }
}
