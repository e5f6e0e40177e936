package dev.slipway.gateway.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a feed to one response with non-blocking writes. A reader that takes nothing costs one piece of memory. */
final class OpenStream implements WriteListener, AsyncListener {

    private interface Output {
        boolean use() throws IOException;
    }

    private static final Logger log = LoggerFactory.getLogger(OpenStream.class);

    private final AsyncContext exchange;
    private final ServletOutputStream out;
    private final Feed feed;
    private final BooleanSupplier allowed;
    private final String heartbeat;
    private final long maxSilentTicks;
    private final Drain drain;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final AtomicLong silentTicks = new AtomicLong();

    /** Held while the response is used, because the container gives it to another request once this one is over. */
    private final Lock using = new ReentrantLock();

    private volatile boolean started;
    private volatile boolean ending;
    private boolean unflushed;

    OpenStream(
            AsyncContext exchange,
            Feed feed,
            BooleanSupplier allowed,
            String heartbeat,
            long maxSilentTicks,
            Executor threads)
            throws IOException {
        this.exchange = exchange;
        this.out = exchange.getResponse().getOutputStream();
        this.feed = feed;
        this.allowed = allowed;
        this.heartbeat = heartbeat;
        this.maxSilentTicks = maxSilentTicks;
        this.drain = new Drain(threads, this::step);
    }

    void start(Watchers watchers, Runnable onClose) {
        List<Subject> subjects = feed.subjects();
        subjects.forEach(subject -> watchers.add(subject, drain));
        var unused = closed.thenRun(() -> {
            subjects.forEach(subject -> watchers.remove(subject, drain));
            onClose.run();
        });
        exchange.setTimeout(0);
        exchange.addListener(this);
        out.setWriteListener(this);
    }

    void tick() {
        silentTicks.incrementAndGet();
        drain.run();
    }

    void end() {
        ending = true;
        drain.run();
    }

    /** First called once the thread that opened the stream has let go of the response. */
    @Override
    public void onWritePossible() {
        started = true;
        drain.run();
    }

    @Override
    public void onError(Throwable failure) {
        abandon();
    }

    @Override
    public void onError(AsyncEvent event) {
        abandon();
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        abandon();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        release();
    }

    @Override
    public void onStartAsync(AsyncEvent event) {}

    private boolean step() {
        if (!started || !use(out::isReady)) {
            return false;
        }
        if (unflushed) {
            unflushed = false;
            return use(() -> {
                out.flush();
                return true;
            });
        }
        Optional<String> piece = nextPiece();
        if (piece.isEmpty()) {
            return use(() -> {
                closed.complete(true);
                exchange.complete();
                return false;
            });
        }
        String text = piece.get().isEmpty() && silentTicks.get() > 0 ? heartbeat : piece.get();
        if (text.isEmpty()) {
            return false;
        }
        silentTicks.set(0);
        unflushed = true;
        return use(() -> {
            out.write(text.getBytes(UTF_8));
            return true;
        });
    }

    private Optional<String> nextPiece() {
        try {
            return ending || silentTicks.get() > maxSilentTicks || !allowed.getAsBoolean()
                    ? Optional.empty()
                    : feed.next();
        } catch (RuntimeException e) {
            log.error("A stream failed", e);
            return Optional.empty();
        }
    }

    private boolean use(Output output) {
        using.lock();
        try {
            return !closed.isDone() && output.use();
        } catch (IOException | IllegalStateException e) {
            // The container has seen the same failure, and calls onError.
            log.debug("The reader of a stream has gone: {}", e.toString());
            return false;
        } finally {
            using.unlock();
        }
    }

    private void abandon() {
        if (release()) {
            exchange.complete();
        }
    }

    /** Waits for a write under way, but not for ever: the writer may need a lock that the container holds now. */
    private boolean release() {
        boolean wasOpen = closed.complete(true);
        try {
            if (wasOpen && using.tryLock(1, TimeUnit.SECONDS)) {
                using.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return wasOpen;
    }
}
