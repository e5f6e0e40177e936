package dev.slipway.node.transfer;

import static java.util.Objects.requireNonNull;

import dev.slipway.delta.Allowance;
import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaReader;
import dev.slipway.delta.Offer;
import dev.slipway.delta.Outcome;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Glimpse;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Version;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Brings an artifact into the cache as a delta. Whatever goes wrong is noted, and leaves the whole file to be fetched. Thread-safe. */
final class DeltaFetches {
    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final Duration SHORTEST_APPLYING = Duration.ofMinutes(2);

    /** A maker's word on a size is bounded by the base, since it decides how much disk is taken. */
    private static final int MOST_GROWTH = 8;

    /**
     * @param bases the best first
     * @param patience for a delta that is still being made
     */
    record Order(Fetch fetch, List<Candidate> sources, GenerationId id, List<Cache.Used> bases, Duration patience) {}

    private final Transfers transfers;
    private final Cache cache;
    private final Lookups lookups;
    private final DeltaMakers makers;

    /** One at a time, so that a small heap is enough. */
    private final Lock applying = new ReentrantLock(true);

    DeltaFetches(Transfers transfers, Cache cache, Lookups lookups, DeltaMakers makers) {
        this.transfers = transfers;
        this.cache = cache;
        this.lookups = lookups;
        this.makers = makers;
    }

    Optional<CachedArtifact> fetch(Order order, TransferListener listener) throws InterruptedException {
        Source source = order.fetch().source();
        Optional<Origin> hub = order.sources().stream()
                .filter(each -> !each.peer())
                .map(Candidate::origin)
                .findFirst()
                .filter(origin -> source.getKind() != SourceKind.BLOB && source.getKind() != SourceKind.GIT);
        if (!makers.existFor(order)) {
            return Optional.empty();
        } else if (hub.isEmpty()) {
            return fromAny(order, null, listener);
        }
        // Another may fetch the file for this node only if the node could: its own rules hold, and the hub lets it in.
        try (Origin origin = hub.get()) {
            Glimpse glimpse = Glimpse.of(origin, SILENCE);
            if (source.getSha256() == null && isCached(origin, glimpse)) {
                return Optional.empty();
            }
            Optional<CachedArtifact> artifact = fromAny(order, glimpse.fingerprint(), listener);
            if (artifact.isPresent() && source.getSha256() == null) {
                lookups.rememberIfPossible(
                        Lookups.nameOf(origin),
                        glimpse.version(),
                        artifact.get().sha256());
            }
            return artifact;
        } catch (Fault whichTheDownloadWillTell) {
            // A confirmed pin needs no hub.
            return order.fetch().access().isAny() && source.getSha256() != null
                    ? fromAny(order, null, listener)
                    : Optional.empty();
        }
    }

    /** The gateway's own copy of the whole file, if it has one for this instance. */
    Optional<Origin> findCopy(Fetch fetch, GenerationId id) throws InterruptedException {
        Optional<Origin> copy = makers.copyOf(fetch.source(), id);
        if (copy.isPresent()) {
            try (Origin origin = copy.get()) {
                Glimpse.of(origin, SILENCE);
            } catch (Fault none) {
                return Optional.empty();
            }
        }
        return copy;
    }

    private boolean isCached(Origin hub, Glimpse glimpse) {
        return lookups.find(Lookups.nameOf(hub))
                .filter(known -> new Version(known.getEtag(), known.getPath()).equals(glimpse.version())
                        && cache.contains(known.getSha256()))
                .isPresent();
    }

    private Optional<CachedArtifact> fromAny(Order order, @Nullable String fingerprint, TransferListener listener)
            throws InterruptedException {
        long since = AwakeClock.nanoTime();
        var relay = new Relay(cache, order.fetch().source().getSha256(), listener);
        for (DeltaMakers.Maker maker : makers.of(order, fingerprint)) {
            try (Origin unused = maker.origin()) {
                Offer offer = new DeltaQuestion(maker, order, relay).ask(since, SILENCE);
                return offer.needsNoDelta() ? reuse(offer.target(), order, listener) : take(offer, maker, order, relay);
            } catch (DeltaException e) {
                listener.note("asked " + maker.name() + " for a delta and found " + e.getMessage());
            }
        }
        return Optional.empty();
    }

    /** The gateway has read the source with the environment's own rights. */
    private Optional<CachedArtifact> reuse(String sha256, Order order, TransferListener listener)
            throws InterruptedException {
        try {
            Optional<CachedArtifact> cached = cache.find(sha256);
            if (cached.isPresent()) {
                listener.note("the gateway has found that it is sha256:" + sha256 + ", which is in the cache");
                transfers.credit(cached.get(), order.fetch().access());
            }
            return cached;
        } catch (IOException whichTheDownloadWillTell) {
            return Optional.empty();
        }
    }

    /** No other maker is asked after this, since each failure has cost a delta's bytes. */
    private Optional<CachedArtifact> take(Offer offer, DeltaMakers.Maker maker, Order order, Relay listener)
            throws InterruptedException {
        var saving = new Saving(offer.bytes(), offer.wholeBytes());
        var source = new Candidate(
                maker.origin().below("/sha256:" + offer.sha256() + (maker.isPeer() ? "?to=" + offer.target() : "")),
                false);
        listener.saves(saving);
        String fault;
        try (Hold base = cache.hold(offer.base());
                CachedArtifact delta = transfers.fetch(
                        new DownloadTarget(offer.sha256(), offer.sha256(), Access.ANY),
                        List.of(source),
                        order.fetch().stallTimeout(),
                        listener)) {

            listener.verifying();
            CachedArtifact artifact = applyInTurn(offer, delta.file(), order);
            transfers.traffic().saved(saving);
            listener.note("fetched " + Figures.share(saving) + " as a delta from " + maker.name());
            return Optional.of(artifact);
        } catch (DeltaException e) {
            fault = e.getMessage();
        } catch (StepFailure e) {
            // Its message has the delta's digest, which is all that it takes to fetch it.
            fault = "that fetching it fails with " + e.code();
        } catch (IOException | RuntimeException | LinkageError e) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            fault = "that it cannot be applied: " + e;
        }
        transfers.traffic().deltaFailed();
        listener.note("expected a delta from " + maker.name() + " and found " + fault + "; fetching the whole file");
        listener.saves(null);
        return Optional.empty();
    }

    private CachedArtifact applyInTurn(Offer offer, Path delta, Order order)
            throws StepFailure, IOException, InterruptedException {
        Access access = order.fetch().access();
        applying.lockInterruptibly();
        try {
            Optional<CachedArtifact> done = transfers.find(offer.target(), access);
            return done.isPresent() ? done.get() : apply(offer, delta, order);
        } finally {
            applying.unlock();
        }
    }

    private CachedArtifact apply(Offer offer, Path delta, Order order)
            throws StepFailure, IOException, InterruptedException {
        Outcome outcome = DeltaReader.outcomeOf(delta);
        if (outcome.exact() != offer.exact()
                || (outcome.exact() && !outcome.sha256().equals(offer.target()))) {
            throw new DeltaException("one for another file");
        }
        // Not before, since a peer could name any file of the cache as its delta.
        cache.dropWhenUnused(offer.sha256());
        Path result = cache.draft();
        try (CachedArtifact base =
                cache.find(offer.base()).orElseThrow(() -> new DeltaException("that its base has gone"))) {
            var allowance = new Allowance(
                    requireNonNull(result.getParent()),
                    cache::makeRoom,
                    SHORTEST_APPLYING.plus(order.patience()),
                    base.size() + Math.min(offer.wholeBytes(), MOST_GROWTH * base.size()));
            DeltaReader.apply(base.file(), delta, Files.newOutputStream(result), allowance);
            return cache.adopt(
                    result,
                    offer.target(),
                    outcome.exact() ? offer.target() : Sha256.of(result),
                    order.fetch().access());
        } finally {
            Files.deleteIfExists(result);
        }
    }

    /** Lets the peers that wait for the artifact see that the node is getting further. */
    private record Relay(Cache cache, @Nullable String target, TransferListener listener) implements TransferListener {
        @Override
        public void downloading(Progress progress) {
            Optional.ofNullable(target).ifPresent(cache::noteWorkOn);
            listener.downloading(progress);
        }

        @Override
        public void waits(String reason) {
            Optional.ofNullable(target).ifPresent(cache::noteWorkOn);
            listener.waits(reason);
        }

        @Override
        public void saves(@Nullable Saving saving) {
            listener.saves(saving);
        }

        @Override
        public void verifying() {
            listener.verifying();
        }

        @Override
        public void note(String message) {
            listener.note(message);
        }
    }
}
