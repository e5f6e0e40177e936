package dev.slipway.gateway.stream;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.settings.GatewaySettings;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Keeps every open stream and every wait going on a few threads. They all end when the gateway begins to stop. */
@Component
public final class Streams implements SmartLifecycle, AutoCloseable {

    private static final int THREADS = 4;

    /** Only a write shows that a reader has gone, so a stream without heartbeats cannot stay silent for ever. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    private final Watchers watchers;
    private final int limit;
    private final long maxSilentTicks;
    private final ScheduledThreadPoolExecutor threads;
    private final Set<OpenStream> streams = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> waits = ConcurrentHashMap.newKeySet();
    private volatile boolean running;

    Streams(Watchers watchers, GatewaySettings settings) {
        this.watchers = watchers;
        limit = settings.limits().openStreams();
        long tick = settings.waits().heartbeat().toMillis();
        maxSilentTicks = LONGEST_SILENCE.toMillis() / tick;
        threads = new ScheduledThreadPoolExecutor(
                THREADS, new CustomizableThreadFactory("gateway-streams-"), new ThreadPoolExecutor.DiscardPolicy());
        threads.setRemoveOnCancelPolicy(true);
        var unused = threads.scheduleWithFixedDelay(
                () -> streams.forEach(OpenStream::tick), tick, tick, TimeUnit.MILLISECONDS);
    }

    /** Answers with server-sent events. */
    public void sendEvents(Feed feed, Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        open(feed, MediaType.TEXT_EVENT_STREAM_VALUE, ": heartbeat\n\n", caller, request, response);
    }

    /** Answers with plain text. */
    public void sendText(Feed feed, Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        open(feed, MediaType.TEXT_PLAIN_VALUE, "", caller, request, response);
    }

    /** Completes with true once the condition holds, or with false when the time is over. It is tested at each change. */
    public CompletableFuture<Boolean> await(Subject subject, BooleanSupplier condition, Duration patience) {
        var outcome = new CompletableFuture<Boolean>();
        var test = new Drain(threads, () -> {
            try {
                if (!outcome.isDone() && condition.getAsBoolean()) {
                    outcome.complete(true);
                }
            } catch (RuntimeException e) {
                outcome.completeExceptionally(e);
            }
            return false;
        });
        Runnable giveUp = () -> outcome.complete(false);
        Future<?> timer = threads.schedule(giveUp, running ? patience.toMillis() : 0, TimeUnit.MILLISECONDS);
        waits.add(giveUp);
        watchers.add(subject, test);
        test.run();
        return outcome.whenComplete((held, failure) -> {
            timer.cancel(false);
            watchers.remove(subject, test);
            waits.remove(giveUp);
        });
    }

    /** Throws a 429 if no more streams or long polls may be opened. */
    public void requireRoom() {
        if (streams.size() + waits.size() >= limit) {
            throw ApiException.tooMany("This gateway has reached its limit of " + limit + " open streams.");
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Runs before the web server's graceful shutdown, which would otherwise wait for every watcher. */
    @Override
    public void stop() {
        running = false;
        streams.forEach(OpenStream::end);
        waits.forEach(Runnable::run);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void open(
            Feed feed,
            String type,
            String heartbeat,
            Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        requireRoom();
        response.setContentType(type + ";charset=UTF-8");
        response.setHeader("X-Accel-Buffering", "no");
        response.flushBuffer();
        if (HttpMethod.HEAD.matches(request.getMethod())) {
            return;
        }
        var stream = new OpenStream(request.startAsync(), feed, caller.valid(), heartbeat, maxSilentTicks, threads);
        streams.add(stream);
        stream.start(watchers, () -> streams.remove(stream));
        if (!running) {
            stream.end();
        }
    }
}
