package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Answer;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Range;
import dev.slipway.origin.Version;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One artifact on its way into the cache, for any number of waiters. One thread steers, one hashes, and each connection
 * has one. All decisions are made under this object's lock, which is never held while waiting for the network. Locks
 * are taken in the order download, cache, part.
 */
final class Download {

    private static final Logger log = LoggerFactory.getLogger(Download.class);
    private static final long TICK_MILLIS = 25;
    private static final long CHECKPOINT_INTERVAL = Duration.ofMillis(200).toNanos();
    private static final long PROBE_AFTER = Duration.ofSeconds(1).toNanos();

    private final DownloadTarget wanted;
    private final Cache cache;
    private final Lookups lookups;
    private final TransferSettings settings;
    private final Executor threads;
    private final Rates rates;
    private final Traffic.Counter counter;
    private final long startedAt = AwakeClock.nanoTime();
    private final List<Waiter> waiters = new ArrayList<>();
    private final List<Hold> holds = new ArrayList<>();
    private final AtomicLong received = new AtomicLong();
    private final Speedometer speedometer = new Speedometer(System.nanoTime());
    private final Watchdog watchdog = new Watchdog(startedAt);
    private final CountDownLatch ended = new CountDownLatch(1);
    private final SourceSelector selector;
    private final Connections connections;
    private final Assembly assembly;
    private final CachedVersions cached;

    private @Nullable Part beingHashed;
    private long checkpointedAt = startedAt;
    private @Nullable String result;
    private @Nullable StepFailure failure;

    /**
     * What a waiter sees.
     *
     * @param progress null while the artifact may yet turn out to be in the cache
     * @param complete whether all bytes are here
     * @param sha256 set once the artifact is in the cache
     */
    record Status(
            @Nullable Progress progress,
            boolean complete,
            @Nullable String sha256) {}

    Download(
            DownloadTarget wanted,
            Cache cache,
            Lookups lookups,
            TransferSettings settings,
            Executor threads,
            Traffic traffic,
            Rates rates)
            throws IOException {
        this.wanted = wanted;
        this.cache = cache;
        this.lookups = lookups;
        this.settings = settings;
        this.threads = threads;
        this.counter = traffic.newDownload();
        this.rates = rates;
        int mostConnections = rates.pace().connections(settings.connections());
        this.selector = new SourceSelector(settings, mostConnections, this::note);
        this.connections = new Connections(settings, mostConnections, selector, this::note);
        this.assembly = new Assembly(wanted, cache, selector, connections, watchdog, this::note);
        this.cached = new CachedVersions(wanted, cache, lookups);
        holds.add(cached);
    }

    /** The first waiter starts the download. False if it has ended, so that the waiter needs a new one. */
    synchronized boolean join(Waiter waiter) {
        if (hasEnded()) {
            return false;
        }
        waiters.add(waiter);
        selector.add(waiter.candidates(), AwakeClock.nanoTime());
        if (waiters.size() == 1) {
            waiter.candidates().forEach(cached::add);
            if (assembly.part().heldBytes() > 0) {
                note("resuming with " + Figures.size(assembly.part().heldBytes()) + " from an earlier download");
            }
            spawn(this::steer);
        }
        return true;
    }

    /** True for the last waiter, by whose return every connection is closed and the partial file is saved. */
    synchronized boolean leave(Waiter waiter) {
        waiters.remove(waiter);
        if (!waiters.isEmpty()) {
            return false;
        }
        fail(new StepFailure(ErrorCode.INTERNAL, "the download was cancelled"));
        holds.forEach(Hold::close);
        return true;
    }

    Traffic.Counter counter() {
        return counter;
    }

    void awaitEnd(Duration atMost) throws InterruptedException {
        ended.await(atMost.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Returns sooner if no byte comes for as long as a connection may be silent. */
    void awaitEndWhileItMoves() throws InterruptedException {
        for (long before = -1; !hasEnded() && received.get() > before; ) {
            before = received.get();
            awaitEnd(settings.silence());
        }
    }

    synchronized boolean isOfTheSameFile(DownloadTarget other, Waiter waiter) {
        return Objects.equals(wanted.sha256(), other.sha256())
                && !waiter.addresses().isEmpty()
                && waiters.stream().anyMatch(own -> own.addresses().equals(waiter.addresses()));
    }

    /** Throws if the download has failed, or has stalled for as long as this waiter will wait. */
    synchronized Status statusFor(Waiter waiter) throws StepFailure {
        long now = AwakeClock.nanoTime();
        if (failure != null) {
            throw new StepFailure(failure.code(), failure.getMessage(), failure);
        }
        if (hasEnded() && result == null) {
            throw selector.failureOf(waiter.candidates(), wanted.toString());
        }
        Part part = assembly.part();
        watchdog.observe(now, part.heldBytes(), received.get());
        Duration limit = waiter.stallTimeout().plus(selector.timeToReachTheUntried());
        if (!hasEnded() && !part.isComplete() && waiter.hasWaitedItsTimeout(now) && watchdog.hasStalled(now, limit)) {
            throw new StepFailure(
                    ErrorCode.STALLED,
                    "expected the download to get beyond " + Figures.size(watchdog.mark()) + " within "
                            + Figures.time(waiter.stallTimeout()) + " and found "
                            + selector.findings(waiter.candidates()));
        }
        boolean mayBeCached = !cached.isEmpty() && (hasEnded() || now - startedAt < PROBE_AFTER);
        return new Status(mayBeCached ? null : progress(), part.isComplete(), result);
    }

    synchronized void fail(StepFailure cause) {
        if (!hasEnded()) {
            failure = cause;
            suspend();
        }
    }

    private Progress progress() {
        speedometer.record(System.nanoTime(), received.get());
        long speed = (long) speedometer.bytesPerSecond();
        long bytes = assembly.part().heldBytes();
        Long total = assembly.part().total();
        Long secondsLeft = total == null || speed == 0 ? null : (total - bytes + speed - 1) / speed;
        return new Progress(bytes, total, speed, secondsLeft);
    }

    private synchronized void steer() throws IOException, InterruptedException {
        while (!hasEnded()) {
            step(AwakeClock.nanoTime());
            wait(TICK_MILLIS);
        }
    }

    private void step(long now) throws IOException {
        Part part = assembly.part();
        if (part != beingHashed) {
            beingHashed = part;
            spawn(() -> hash(part));
        }
        watchdog.observe(now, part.heldBytes(), received.get());
        if (now - checkpointedAt > CHECKPOINT_INTERVAL) {
            checkpointedAt = now;
            part.checkpoint();
        }
        if (part.isComplete()) {
            connections.dropAll(connection -> true);
            return;
        }
        connections.review(now, stallTimeout());
        if (selector.remaining().findAny().isEmpty()) {
            suspend();
            return;
        }
        Long secondsLeft = progress().getEtaSeconds();
        boolean mayProbe = secondsLeft != null && now - startedAt > PROBE_AFTER && assembly.mayMixSources();
        connections.fill(
                part, now, Duration.ofSeconds(mayProbe ? Objects.requireNonNull(secondsLeft) : 0), this::connect);
    }

    private void connect(SourceHealth source, @Nullable Range range) {
        long now = AwakeClock.nanoTime();
        if (!source.isTried()) {
            source.asked(now);
            watchdog.extend(now);
            if (selector.remaining().count() > 1 || now - startedAt > PROBE_AFTER) {
                note("asking " + source.name());
            }
        }
        Version unless = cached.versionAt(source.origin()).orElse(null);
        var connection = new Connection(source, range, unless, watchdog.mark(), now);
        connections.add(connection);
        spawn(() -> transfer(connection));
    }

    private void transfer(Connection connection) throws StepFailure, IOException, InterruptedException {
        try {
            Answer answer = connection.send();
            if (answer instanceof Answer.Bytes bytes) {
                Optional<Part> part = admit(connection, bytes);
                if (part.isPresent()) {
                    connection.copy(bytes, part.get(), cache, rates.pace(), count -> {
                        received.addAndGet(count);
                        counter.received(connection.source().isPeer(), count);
                    });
                }
            } else {
                consider(connection, answer);
            }
            finished(connection, null);
        } catch (Fault fault) {
            finished(connection, fault);
        } catch (StepFailure full) {
            // A peer's word on the size is not enough to fail on.
            if (!connection.source().isPeer()) {
                throw full;
            }
            finished(connection, Fault.permanent(full.code(), "a file that is too large for this node"));
        }
    }

    private synchronized Optional<Part> admit(Connection connection, Answer.Bytes answer)
            throws Fault, StepFailure, IOException {
        long now = AwakeClock.nanoTime();
        if (!connections.contains(connection)) {
            return Optional.empty();
        }
        cached.forget();
        if (!assembly.admit(connection, answer, now)) {
            return Optional.empty();
        }
        connection.accept(answer, now);
        notifyAll();
        return Optional.of(assembly.part());
    }

    private synchronized void consider(Connection connection, Answer answer) throws Fault, IOException {
        long now = AwakeClock.nanoTime();
        SourceHealth source = connection.source();
        if (!connections.contains(connection)) {
            return;
        }
        Optional<String> unchanged = cached.digestAt(source.origin());
        if (answer instanceof Answer.Unchanged && unchanged.isPresent()) {
            cache.credit(unchanged.get(), wanted.access());
            cache.discard(assembly.part());
            end(unchanged.get());
        } else if (answer instanceof Answer.PastTheEnd past) {
            source.breathe(now);
            assembly.pastTheEnd(connection, past.total(), now);
        } else if (answer instanceof Answer.NotYet notYet && source.isPeer()) {
            source.holds(notYet.held(), now);
            selector.waitFor(connection, Fault.passing("no progress"), settings.peerPatience(), now);
        } else if (answer instanceof Answer.RangeRefused && connection.asked() != null) {
            source.avoidRanges();
        } else {
            throw Fault.passing("an answer that does not fit the request");
        }
    }

    private synchronized void finished(Connection connection, @Nullable Fault fault) {
        if (connections.contains(connection)) {
            connections.finish(connection, fault, assembly.part(), AwakeClock.nanoTime(), stallTimeout());
            notifyAll();
        }
    }

    private void hash(Part part) throws IOException, InterruptedException {
        Optional<String> digest;
        try {
            digest = part.digest();
        } catch (IOException e) {
            if (isCurrent(part)) {
                throw e;
            }
            return;
        }
        if (digest.isPresent()) {
            hashed(part, digest.get());
        }
    }

    private synchronized boolean isCurrent(Part part) {
        return !hasEnded() && part == assembly.part();
    }

    private synchronized void hashed(Part part, String sha256) throws IOException {
        if (!isCurrent(part)) {
            return;
        }
        if (!assembly.accept(sha256, AwakeClock.nanoTime())) {
            notifyAll();
            return;
        }
        holds.add(cache.hold(sha256));
        Optional<Origin> sender = assembly.soleSender();
        if (sender.isPresent()) {
            lookups.remember(Lookups.nameOf(sender.get()), assembly.version(), sha256);
        }
        cache.commit(part, sha256, wanted.access());
        end(sha256);
    }

    private void suspend() {
        end(null);
        try {
            // Keeping the bytes would keep the disk full.
            if (failure != null && failure.code() == ErrorCode.NO_SPACE) {
                cache.discard(assembly.part());
            } else {
                cache.suspend(assembly.part());
            }
        } catch (IOException e) {
            log.warn("Could not save the partial download of {}", wanted, e);
        }
    }

    private void end(@Nullable String sha256) {
        result = sha256;
        connections.dropAll(connection -> true);
        selector.tellRate(rates);
        selector.close();
        ended.countDown();
        notifyAll();
    }

    private boolean hasEnded() {
        return ended.getCount() == 0;
    }

    /** That of the least patient waiter, so that it sees retries and other sources before it gives up. */
    private Duration stallTimeout() {
        return waiters.stream()
                .map(Waiter::stallTimeout)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private void note(String message) {
        waiters.forEach(waiter -> waiter.tell(message));
    }

    /** Whatever ends one of the download's threads ends the download, so that no waiter waits for nothing. */
    private void spawn(Task task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (StepFailure e) {
                fail(e);
            } catch (IOException e) {
                fail(StepFailure.ofDisk("write to the cache", e));
            } catch (InterruptedException | RuntimeException | Error e) {
                log.error("The download of {} broke", wanted, e);
                fail(new StepFailure(
                        ErrorCode.INTERNAL,
                        "the download broke with " + e.getClass().getName(),
                        e));
            }
        });
    }

    private interface Task {
        void run() throws StepFailure, IOException, InterruptedException;
    }
}
