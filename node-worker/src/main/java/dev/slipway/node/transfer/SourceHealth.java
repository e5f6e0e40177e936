package dev.slipway.node.transfer;

import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Version;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What one download has learned about one of its candidates. Guarded by the download's lock. */
final class SourceHealth {

    private static final long FIRST_BACK_OFF = Duration.ofMillis(100).toNanos();
    private static final long BREATHER = Duration.ofMillis(20).toNanos();
    private static final int CHANGES_BELIEVED = 2;

    /** How a source deals with ranges, as far as is known. */
    enum RangeSupport {
        UNKNOWN,
        OFFERED,
        IGNORED,
        /** Not to be asked for: they are refused, or nothing would show that two of them are of the same content. */
        UNUSABLE
    }

    private final Candidate candidate;
    private final int mostConnections;
    private final Ramp ramp;
    private final Flow flow = new Flow();

    private long roundTrip = Long.MAX_VALUE;
    private RangeSupport ranges = RangeSupport.UNKNOWN;
    private int connectionLimit = 1;
    private boolean tried;
    private boolean dismissed;
    private boolean relaying;
    private @Nullable Fault lastFault;
    private int troubles;
    private long troubledAt;
    private int silences;
    private long restUntil;
    private double speed;
    private double lastFinishedSpeed;
    private @Nullable String tag;
    private int changes;
    private long peerHeld;
    private long movedAt;

    SourceHealth(Candidate candidate, int mostConnections, long now) {
        this.candidate = candidate;
        this.mostConnections = mostConnections;
        this.ramp = new Ramp(mostConnections);
        this.restUntil = now;
        this.troubledAt = now;
        this.movedAt = now;
    }

    Origin origin() {
        return candidate.origin();
    }

    boolean isPeer() {
        return candidate.peer();
    }

    String name() {
        return isPeer() ? "the peer " + origin().name().replaceFirst(PeerServer.BLOBS + ".*", "") : origin().name();
    }

    RangeSupport ranges() {
        return ranges;
    }

    /** Whether it can only be read from the first byte, and so on its own. */
    boolean isWholeOnly() {
        return ranges == RangeSupport.IGNORED || ranges == RangeSupport.UNUSABLE;
    }

    int connectionLimit() {
        return Math.min(connectionLimit, ramp.allowed());
    }

    /** A peer answers with whatever it has of a range, so it is asked for whole gaps. */
    int shares() {
        return isPeer() ? 1 : ramp.shares();
    }

    Flow flow() {
        return flow;
    }

    void answeredAfter(long nanos) {
        roundTrip = Math.min(roundTrip, nanos);
    }

    /** @param answered its connections on which bytes are coming */
    void review(long now, int answered) {
        if (answered > 0 && !isPeer()) {
            ramp.observe(now, flow.bytes(), answered, roundTrip);
        }
    }

    /** It has refused a connection, or let one fall silent. */
    void objects() {
        ramp.object();
    }

    /** Unless it has waited for bytes of its own, which says nothing of the way to it. */
    void tellRate(Rates rates) {
        if (!relaying && !dismissed) {
            rates.record(candidate, flow.bytes(), flow.time());
        }
    }

    boolean isTried() {
        return tried;
    }

    boolean isDismissed() {
        return dismissed;
    }

    /** Whether it is a peer that passes bytes on as it gets them, so that its speed is really the hub's. */
    boolean isRelaying() {
        return relaying;
    }

    boolean isResting(long now) {
        return now - restUntil < 0;
    }

    /** Rounds of failure since it last brought the download further. */
    int troubles() {
        return troubles;
    }

    /** Bytes a second on one connection; 0 until that is known. */
    double speed() {
        return speed;
    }

    long movedAt() {
        return movedAt;
    }

    @Nullable
    Fault lastFault() {
        return lastFault;
    }

    /** Doubles with each silence, because some servers think for a long time before their first byte. */
    Duration timeout(Duration atFirst) {
        return atFirst.multipliedBy(1L << Math.min(silences, 10));
    }

    void asked(long now) {
        tried = true;
        flow.begin(now);
    }

    void measured(double bytesPerSecond) {
        speed = bytesPerSecond;
    }

    void finishedAt(double bytesPerSecond) {
        speed = bytesPerSecond;
        lastFinishedSpeed = bytesPerSecond;
    }

    /** What a new connection may give, although the only one that is open is slow. */
    double promise() {
        return Math.max(speed, lastFinishedSpeed);
    }

    /** A connection is replaced on that promise. If the whole link has slowed down, that must not happen again. */
    void promiseTaken() {
        lastFinishedSpeed = 0;
    }

    /** The first range allows all connections. After a refusal of some, each further answer wins one back. */
    void offeredRange() {
        connectionLimit =
                ranges == RangeSupport.OFFERED ? Math.min(mostConnections, connectionLimit + 1) : mostConnections;
        ranges = RangeSupport.OFFERED;
    }

    void gaveWhole() {
        connectionLimit = 1;
        ranges = ranges == RangeSupport.UNUSABLE ? ranges : RangeSupport.IGNORED;
    }

    void avoidRanges() {
        connectionLimit = 1;
        ranges = RangeSupport.UNUSABLE;
    }

    void limitTo(int connections) {
        objects();
        connectionLimit = Math.max(1, Math.min(connectionLimit, connections));
    }

    void expect(@Nullable String knownTag) {
        tag = knownTag;
    }

    /** Takes the version of an answer, and says whether the content is other than before. */
    boolean hasChanged(@Nullable Version version) {
        String before = tag;
        tag = version == null ? null : version.tag();
        return before != null && !Objects.equals(before, tag) && ++changes <= CHANGES_BELIEVED;
    }

    /** False also for a farm of servers that each have their own tag for one file. */
    boolean hasSteadyVersion() {
        return tag != null && changes <= CHANGES_BELIEVED;
    }

    void advanced(long now) {
        troubles = 0;
        silences = 0;
        lastFault = null;
        movedAt = now;
    }

    void relays() {
        relaying = true;
    }

    /** A peer says how much it has. More than before shows that waiting for it is worth while. */
    void holds(long bytes, long now) {
        relaying = true;
        if (bytes > peerHeld) {
            peerHeld = bytes;
            advanced(now);
        }
    }

    /** A pause that is no mark against it. */
    void breathe(long now) {
        rest(now + BREATHER);
    }

    /** Counts a failure and backs off. Connections that were open together count as one; false for all but the first. */
    boolean troubled(Fault fault, long askedAt, long now, Duration longestBackOff) {
        lastFault = fault;
        rest(now + fault.retryAfter().toNanos());
        if (askedAt - troubledAt < 0) {
            return false;
        }
        long backOff = Math.min(longestBackOff.toNanos(), FIRST_BACK_OFF << Math.min(troubles, 10));
        rest(now + (long) (backOff * ThreadLocalRandom.current().nextDouble(0.75, 1)));
        troubles++;
        troubledAt = now;
        return true;
    }

    void wasSilent() {
        silences++;
    }

    void dismiss(Fault fault) {
        dismissed = true;
        lastFault = fault;
    }

    private void rest(long until) {
        if (until - restUntil > 0) {
            restUntil = until;
        }
    }
}
