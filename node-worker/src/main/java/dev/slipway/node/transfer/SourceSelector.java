package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Fault;
import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The candidates of one download: which to use now, and what a fault costs them. Guarded by the download's lock. */
final class SourceSelector {

    static final double CLEARLY_FASTER = 2;

    private static final double WORTH_READING_THE_HUB_AGAIN = 4;
    private static final int PEER_RETRIES = 2;
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(5);
    private static final Duration WORTH_A_PROBE = Duration.ofSeconds(5);
    private static final Duration WORTH_A_PROBE_OF_THE_HUB = Duration.ofSeconds(30);

    private final Map<Candidate, SourceHealth> sources = new LinkedHashMap<>();
    private final TransferSettings settings;
    private final int mostConnections;
    private final Consumer<String> notes;

    SourceSelector(TransferSettings settings, int mostConnections, Consumer<String> notes) {
        this.settings = settings;
        this.mostConnections = mostConnections;
        this.notes = notes;
    }

    void add(List<Candidate> candidates, long now) {
        candidates.forEach(candidate ->
                sources.computeIfAbsent(candidate, unused -> new SourceHealth(candidate, mostConnections, now)));
    }

    Stream<SourceHealth> remaining() {
        return sources.values().stream().filter(health -> !health.isDismissed());
    }

    /** The first of those with the fewest troubles, among the peers while any is left, unless another is much faster. */
    Optional<SourceHealth> best(long now) {
        boolean peersLeft = remaining().anyMatch(SourceHealth::isPeer);
        return available(now)
                .filter(health -> health.isPeer() == peersLeft)
                .min(Comparator.comparingInt(SourceHealth::troubles))
                .map(preferred -> available(now)
                        .filter(other -> beats(other, preferred))
                        .max(Comparator.comparingDouble(SourceHealth::speed))
                        .orElse(preferred));
    }

    /** One that has not been tried, if the download has long enough to go for a faster source to matter. */
    Optional<SourceHealth> worthAProbe(SourceHealth best, Duration timeLeft) {
        boolean hubToo = !best.isRelaying() && timeLeft.compareTo(WORTH_A_PROBE_OF_THE_HUB) > 0;
        return remaining()
                .filter(other -> !other.isTried() && timeLeft.compareTo(WORTH_A_PROBE) > 0)
                .filter(other -> other.isPeer() == best.isPeer() || hubToo)
                .findFirst();
    }

    /** However short the stall timeout, every source gets its turn: this is time enough to give up on the present one. */
    Duration timeToReachTheUntried() {
        return remaining().allMatch(SourceHealth::isTried)
                ? Duration.ZERO
                : settings.peerPatience().plus(settings.silence()).multipliedBy(2);
    }

    /**
     * A request failed.
     *
     * @param siblings its source's other open connections; a refusal beside those is taken to mean "not so many"
     */
    void blame(Connection connection, Fault fault, int siblings, long now, Duration stallTimeout) {
        SourceHealth source = connection.source();
        if (!connection.isAnswered()) {
            source.limitTo(siblings);
        }
        if (source.isPeer() && fault.code() == ErrorCode.ARTIFACT_NOT_FOUND) {
            // Its own assignment may be a moment behind ours.
            waitFor(connection, fault, settings.peerPatience().dividedBy(2), now);
            return;
        }
        boolean mayBeCrowding =
                siblings > 0 || (source.ranges() == SourceHealth.RangeSupport.OFFERED && source.troubles() == 0);
        boolean notWorthWaitingFor = source.isPeer()
                && (!fault.retryAfter().isZero() || (siblings == 0 && source.troubles() >= PEER_RETRIES));
        if ((fault.code() != null && !mayBeCrowding) || notWorthWaitingFor) {
            dismiss(source, fault);
        } else if (source.troubled(
                fault, connection.askedAt(), now, shorter(LONGEST_BACK_OFF, stallTimeout.dividedBy(4)))) {
            String when = fault.retryAfter().isZero() ? "" : " in " + Figures.time(fault.retryAfter()) + ", as it asks";
            notes.accept("found " + fault.getMessage() + " at " + source.name() + "; trying again" + when);
        }
    }

    /** A peer has nothing to give yet. The others get their turn, until none of them has moved for too long. */
    void waitFor(Connection connection, Fault fault, Duration timeout, long now) {
        SourceHealth peer = connection.source();
        peer.breathe(now);
        if (peer.movedAt() - connection.askedAt() > 0) {
            return;
        }
        if (remaining().filter(SourceHealth::isPeer).allMatch(any -> now - any.movedAt() > timeout.toNanos())) {
            dismiss(peer, fault);
        } else {
            peer.troubled(fault, connection.askedAt(), now, Duration.ZERO);
        }
    }

    void dismiss(SourceHealth source, Fault fault) {
        if (!source.isDismissed()) {
            source.dismiss(fault);
            notes.accept("found " + fault.getMessage() + " at " + source.name() + "; giving up on it");
        }
    }

    /** Why all of these were dismissed. The code is that of the hub. */
    StepFailure failureOf(List<Candidate> candidates, String expected) {
        ErrorCode code = troubled(candidates)
                .map(source -> Objects.requireNonNull(source.lastFault()).code())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(ErrorCode.INTERNAL);
        return new StepFailure(code, "expected " + expected + " and found " + findings(candidates));
    }

    /** The last fault of each of these, or that none has answered. */
    String findings(List<Candidate> candidates) {
        String faults = troubled(candidates)
                .map(source -> Objects.requireNonNull(source.lastFault()).getMessage() + " at " + source.name())
                .collect(Collectors.joining(", and "));
        return faults.isEmpty() ? "no new bytes" : faults;
    }

    /** Only the source that has given most is measured. The others have had a part of the link for a part of the time. */
    void tellRate(Rates rates) {
        sources.values().stream()
                .max(Comparator.comparingLong(source -> source.flow().bytes()))
                .ifPresent(source -> source.tellRate(rates));
    }

    void close() {
        sources.values().forEach(health -> health.origin().close());
    }

    static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    private Stream<SourceHealth> troubled(List<Candidate> candidates) {
        return candidates.stream()
                .distinct()
                .map(candidate -> Objects.requireNonNull(sources.get(candidate)))
                .filter(source -> !source.isPeer() && source.lastFault() != null);
    }

    private Stream<SourceHealth> available(long now) {
        return remaining().filter(health -> health.troubles() == 0 || !health.isResting(now));
    }

    private static boolean beats(SourceHealth other, SourceHealth preferred) {
        if (other.troubles() > preferred.troubles() || other.isWholeOnly()) {
            return false;
        }
        if (other.isPeer() == preferred.isPeer()) {
            return other.speed() > CLEARLY_FASTER * preferred.speed();
        }
        return !preferred.isRelaying()
                && preferred.speed() > 0
                && other.speed() > WORTH_READING_THE_HUB_AGAIN * preferred.speed();
    }
}
