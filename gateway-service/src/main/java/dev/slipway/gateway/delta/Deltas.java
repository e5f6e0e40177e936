package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaStore;
import dev.slipway.delta.Jobs;
import dev.slipway.delta.Offer;
import dev.slipway.gateway.http.ApiException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Finds the delta to a piece from the first of some bases that gives one, or has it made. Thread-safe. */
@Component
final class Deltas implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Deltas.class);

    /** Several may be fetching, though only one is making. */
    private static final int AT_ONCE = 4;

    private final Originals originals;
    private final DeltaStore store;
    private final Jobs<Offer> jobs = new Jobs<>("gateway-deltas", AT_ONCE);

    Deltas(Originals originals, DeltaStore store) {
        this.originals = originals;
        this.store = store;
    }

    /**
     * Completes with nothing if it is not ready in time, and fails with why there is none.
     *
     * @param held the digests that the asker has, one of which an unpinned target may turn out to be
     */
    CompletableFuture<Optional<Offer>> ask(Piece target, List<Piece> bases, List<String> held, Duration patience) {
        Optional<Offer> ready = originals
                .digestOf(target)
                .flatMap(to -> held.contains(to)
                        ? Optional.of(Offer.unchanged(to))
                        : bases.stream()
                                .flatMap(
                                        base -> originals.digestOf(base).flatMap(from -> store.find(from, to)).stream())
                                .findFirst());
        return ready.isPresent()
                ? CompletableFuture.completedFuture(ready)
                : jobs.ask(
                                List.of(
                                        target.environment(),
                                        target.receipts(),
                                        target.id(),
                                        bases.stream().map(Piece::id).toList(),
                                        held),
                                () -> make(target, bases, held))
                        .thenApply(Optional::of)
                        .completeOnTimeout(Optional.empty(), patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** In words that complete "expected a delta and found". The gateway's own paths are left out. */
    static String reasonOf(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof DeltaException known) {
            return String.valueOf(known.getMessage());
        } else if (cause instanceof ApiException refusal) {
            return "no room for it (HTTP " + refusal.status().value() + ")";
        }
        log.warn("Could not make a delta or fetch its files", cause);
        return "a fault that the gateway's log names";
    }

    @Override
    public void close() {
        jobs.close();
    }

    private Offer make(Piece target, List<Piece> bases, List<String> held) throws IOException, InterruptedException {
        // Also if no base can be had, since it is the base of the next update.
        DeltaStore.Known to = originals.obtain(target);
        if (held.contains(to.sha256())) {
            return Offer.unchanged(to.sha256());
        }
        var failure = new DeltaException("none of the earlier files");
        for (Piece base : bases) {
            try {
                if (mayBeFetched(base, target) || originals.find(base).isPresent()) {
                    return store.make(originals.obtain(base), to);
                }
            } catch (DeltaException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** A URL that gives the new file no longer gives the old, and today's secret may not be for yesterday's host. */
    private static boolean mayBeFetched(Piece base, Piece target) {
        return base.kind() != Piece.Kind.FILE
                || (!base.source().getLocation().equals(target.source().getLocation())
                        && (base.artifact().getAuth() == null || base.isBeside(target.artifact())));
    }
}
