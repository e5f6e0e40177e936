package dev.slipway.node.transfer;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.delta.Offer;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses between the whole file and a delta, by how fast the node has found its sources to be. Thread-safe. */
record Updates(Transfers transfers, Cache cache, Rates rates, DeltaFetches deltas) {
    /** At this rate, applying a delta takes about as long as the file does. */
    private static final long FAST = 12 << 20;

    private static final Duration NOT_WORTH_A_QUESTION = Duration.ofSeconds(3);
    private static final Duration WORTH_WAITING_FOR = Duration.ofSeconds(10);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);
    private static final long UNMEASURED = 128 << 10;

    CachedArtifact fetch(Fetch fetch, List<Candidate> sources, Lineage lineage, TransferListener listener)
            throws StepFailure, InterruptedException {
        try {
            return fetchSoonest(fetch, sources, lineage, listener);
        } catch (StepFailure failure) {
            // The peers may have had only its content from a delta, and then the gateway has the file.
            Optional<Origin> copy = fetch.peers().isEmpty() || failure.code() == ErrorCode.NO_SPACE
                    ? Optional.empty()
                    : deltas.findCopy(fetch, lineage.id());
            return transfers.fetch(
                    DownloadTarget.of(fetch),
                    List.of(new Candidate(copy.orElseThrow(() -> failure), false)),
                    fetch.stallTimeout(),
                    listener);
        }
    }

    private CachedArtifact fetchSoonest(
            Fetch fetch, List<Candidate> sources, Lineage lineage, TransferListener listener)
            throws StepFailure, InterruptedException {
        DownloadTarget wanted = DownloadTarget.of(fetch);
        List<Cache.Used> bases = mayComeAsADelta(fetch, lineage) ? basesFor(fetch, lineage) : List.of();
        Optional<CachedArtifact> sooner = Optional.empty();
        if (!bases.isEmpty()) {
            long size = requireNonNullElse(lineage.size(), bases.get(0).size());
            sooner = fromFastSources(wanted, fetch, sources, size, listener);
            if (sooner.isEmpty()) {
                Duration whole = timeFor(size, hubOf(sources).orElseGet(() -> sources.get(0)));
                sooner = deltas.fetch(
                        new DeltaFetches.Order(fetch, sources, lineage.id(), bases, patienceFor(whole)), listener);
            }
        }
        return sooner.isPresent() ? sooner.get() : transfers.fetch(wanted, sources, fetch.stallTimeout(), listener);
    }

    /** A source without a digest may still have what it last gave, also to a bundle or to another environment that shares its receipt. */
    private List<Cache.Used> basesFor(Fetch fetch, Lineage lineage) {
        List<Cache.Used> used = cache.used();
        boolean unpinned = fetch.source().getSha256() == null && !fetch.access().isAny();
        Stream<Cache.Used> last = used.stream()
                .filter(file -> unpinned && fetch.access().opens(file.receipts()))
                .limit(1);
        return Stream.concat(last, lineage.basesAmong(used))
                .distinct()
                .limit(Offer.MOST_BASES)
                .toList();
    }

    /** A file that is here for another asker needs only a right, and a stale pin needs its source's own word. */
    private boolean mayComeAsADelta(Fetch fetch, Lineage lineage) {
        Source source = fetch.source();
        return !lineage.uses().isEmpty()
                && source.getKind() != SourceKind.FLIST
                && !Sources.isStale(source)
                && requireNonNullElse(lineage.size(), Long.MAX_VALUE) >= Offer.SMALLEST_FILE
                && (source.getSha256() == null || !cache.contains(source.getSha256()));
    }

    /** Empty if there is none, or if they turn out to be slow after all. What has come from them is kept. */
    private Optional<CachedArtifact> fromFastSources(
            DownloadTarget wanted, Fetch fetch, List<Candidate> sources, long size, TransferListener listener)
            throws StepFailure, InterruptedException {
        boolean hubIsFast = hubOf(sources).filter(hub -> mayBeFast(hub, size)).isPresent();
        List<Candidate> fast = sources.stream()
                .filter(source -> hubIsFast || (source.peer() && mayBeFast(source, size)))
                .toList();
        try {
            return fast.isEmpty()
                    ? Optional.empty()
                    : Optional.of(transfers.fetch(wanted, fast, fetch.stallTimeout(), new Impatience(listener)));
        } catch (TooSlowException e) {
            listener.note("this is slow, so the node looks for a delta");
            return Optional.empty();
        } catch (StepFailure e) {
            if (hubIsFast) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private boolean mayBeFast(Candidate source, long size) {
        return rates.of(source).orElse(FAST) >= FAST || timeFor(size, source).compareTo(NOT_WORTH_A_QUESTION) < 0;
    }

    private static Optional<Candidate> hubOf(List<Candidate> sources) {
        return sources.stream().filter(source -> !source.peer()).findFirst();
    }

    private Duration timeFor(long size, Candidate source) {
        return Duration.ofMillis(size * 1000 / rates.of(source).orElse(UNMEASURED));
    }

    /** For a delta that is still being made. */
    private static Duration patienceFor(Duration whole) {
        return whole.compareTo(WORTH_WAITING_FOR) < 0
                ? Duration.ZERO
                : SourceSelector.shorter(whole.dividedBy(2), LONGEST_WAIT);
    }

    private static final class TooSlowException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Ends a download that has shown itself to be slow, and has long to go. */
    private static final class Impatience implements TransferListener {
        private final TransferListener listener;
        private long idleUntil = AwakeClock.nanoTime();

        Impatience(TransferListener listener) {
            this.listener = listener;
        }

        @Override
        public void downloading(Progress progress) {
            listener.downloading(progress);
            Long secondsLeft = progress.getEtaSeconds();
            if (secondsLeft == null) {
                idleUntil = AwakeClock.nanoTime();
            } else if (AwakeClock.since(idleUntil).compareTo(NOT_WORTH_A_QUESTION) > 0
                    && progress.getBytesPerSecond() < FAST
                    && secondsLeft > WORTH_WAITING_FOR.toSeconds()) {
                throw new TooSlowException();
            }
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
