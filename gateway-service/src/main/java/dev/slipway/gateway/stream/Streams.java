package dev.slipway.gateway.stream;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Watchers;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.Gauge;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Keeps every open stream and every wait going on a few threads. They end when the gateway stops. */
@Component
public final class Streams implements SmartLifecycle, AutoCloseable {

    private static final int THREADS = 4;

    /** Only a write shows that a reader has gone, so a stream without heartbeats cannot stay silent for ever. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    /** The web server's buffers for one open request take about a quarter of this. */
    private static final long HEAP_PER_STREAM = 512 << 10;

    /** For an edit that is under way when the gateway stops. The web server waits twice as long for its requests. */
    private static final Duration LAST_WAIT = Duration.ofSeconds(5);

    private static final int MOST_BY_DEFAULT = 10_000;

    private final Watchers watchers;
    private final Quota quota;
    private final int maxOwnWaits;
    private final AtomicInteger ownWaits = new AtomicInteger();
    private final long maxSilentTicks;
    private final ScheduledThreadPoolExecutor threads;
    private final Set<OpenStream> streams = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> waits = ConcurrentHashMap.newKeySet();
    private volatile boolean running;

    Streams(Watchers watchers, GatewaySettings settings, Meters meters) {
        this.watchers = watchers;
        int affordable = (int) Math.min(MOST_BY_DEFAULT, Runtime.getRuntime().maxMemory() / HEAP_PER_STREAM);
        int inAll = requireNonNullElse(settings.limits().openStreams(), affordable);
        int perToken = requireNonNullElse(settings.limits().openStreamsPerToken(), Math.max(1, inAll / 2));
        quota = new Quota(
                "open streams",
                new Quota.Bound(Limit.OPEN_STREAMS, inAll),
                new Quota.Bound(Limit.OPEN_STREAMS_PER_TOKEN, perToken));
        maxOwnWaits = affordable / 4;
        Gauge.builder("slipway.open.streams", quota, Quota::taken)
                .description("Event streams, logs and long polls")
                .register(meters.registry());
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

    /** Answers with lines, among which a heartbeat is an empty one. */
    public void sendLines(
            Feed feed,
            String type,
            boolean heartbeats,
            Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        open(feed, type, heartbeats ? "\n" : "", caller, request, response);
    }

    /** Has the feeds that follow this subject asked again. */
    public void wake(Subject subject) {
        watchers.wake(subject);
    }

    /** A long poll: {@link #await}, counted among the caller's streams. */
    public CompletableFuture<Boolean> poll(
            Caller caller, Subject subject, BooleanSupplier condition, Duration patience) {
        Quota.Place place = quota.take(caller);
        return watch(subject, condition, patience, Duration.ZERO).whenComplete((held, failure) -> place.close());
    }

    /** Completes with true once the condition holds, or with false when the time is over. It is tested at each change. */
    public CompletableFuture<Boolean> await(Subject subject, BooleanSupplier condition, Duration patience) {
        ownWaits.incrementAndGet();
        return watch(subject, condition, patience, LAST_WAIT)
                .whenComplete((held, failure) -> ownWaits.decrementAndGet());
    }

    /** To be called before something is sent that will be awaited. Such waits pile up while no orchestrator runs. */
    public void requireRoomToWait() {
        if (ownWaits.get() >= maxOwnWaits) {
            throw ApiException.unavailable("Too many requests are waiting for the orchestrator. Nothing was changed.");
        }
    }

    /** @param grace how long it may go on once the gateway is stopping */
    private CompletableFuture<Boolean> watch(
            Subject subject, BooleanSupplier condition, Duration patience, Duration grace) {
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
        Future<?> timer = threads.schedule(giveUp, patience.toMillis(), TimeUnit.MILLISECONDS);
        Runnable hurry = () -> {
            var unused = threads.schedule(giveUp, grace.toMillis(), TimeUnit.MILLISECONDS);
        };
        waits.add(hurry);
        if (!running) {
            hurry.run();
        }
        watchers.add(subject, test);
        test.run();
        return outcome.whenComplete((held, failure) -> {
            timer.cancel(false);
            watchers.remove(subject, test);
            waits.remove(hurry);
        });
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
        Quota.Place place = quota.take(caller);
        try {
            response.setContentType(type + ";charset=UTF-8");
            response.setHeader("X-Accel-Buffering", "no");
            response.flushBuffer();
            if (HttpMethod.HEAD.matches(request.getMethod())) {
                place.close();
            } else {
                keep(
                        new OpenStream(request.startAsync(), feed, caller.valid(), heartbeat, maxSilentTicks, threads),
                        place);
            }
        } catch (IOException | RuntimeException e) {
            place.close();
            throw e;
        }
    }

    private void keep(OpenStream stream, Quota.Place place) {
        streams.add(stream);
        stream.start(watchers, () -> {
            streams.remove(stream);
            place.close();
        });
        if (!running) {
            stream.end();
        }
    }
}
