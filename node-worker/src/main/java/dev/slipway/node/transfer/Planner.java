package dev.slipway.node.transfer;

import dev.slipway.origin.Range;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the next range to ask for: the first bytes that nobody is fetching, or else the tail of the range that would
 * finish last. Nobody tells the slow connection: it stops when it runs into bytes that are there, so a split whose
 * request is refused costs nothing.
 */
final class Planner {

    /** Keeps the connections near the front of the file, where the hashing is. */
    static final long LARGEST_PIECE = 16 << 20;

    /** What is asked of a source before its size or its speed is known. */
    static final long FIRST_PIECE = 1 << 20;

    private static final long SMALLEST_PIECE = 256 << 10;
    private static final long SMALLEST_SPLIT = 32 << 10;
    private static final double SECONDS_WORTH_A_SPLIT = 1;

    private Planner() {}

    /**
     * What an open connection has still to bring.
     *
     * @param splittable false until it has been open long enough for its speed to mean something
     */
    record Claim(Range rest, double bytesPerSecond, boolean splittable) {

        double secondsLeft() {
            return rest.length() / Math.max(1, bytesPerSecond);
        }

        boolean isSlow() {
            return splittable && secondsLeft() > SECONDS_WORTH_A_SPLIT;
        }
    }

    /**
     * Empty if another connection would not help.
     *
     * @param shares into how many equal pieces to cut what is missing
     * @param bytesPerSecond what the new connection is expected to give; 0 if that is unknown
     */
    static Optional<Range> next(Ranges held, long total, List<Claim> open, int shares, double bytesPerSecond) {
        List<Claim> claims =
                open.stream().map(claim -> trimmed(claim, held, open)).toList();
        Ranges taken = Ranges.of(held.toList());
        claims.forEach(claim -> taken.add(claim.rest()));
        long share = (total - held.size() + shares - 1) / shares;
        long piece = Math.max(SMALLEST_PIECE, Math.min(LARGEST_PIECE, share));
        return taken.gapsWithin(new Range(0, total)).stream()
                .findFirst()
                .map(gap -> gap.length() < piece + SMALLEST_PIECE ? gap : gap.first(piece))
                .or(() -> claims.stream()
                        .filter(Claim::isSlow)
                        .max(Comparator.comparingDouble(Claim::secondsLeft))
                        .flatMap(slowest -> tail(slowest, bytesPerSecond)));
    }

    /** A connection gets no further than the next bytes that are there, or that another connection starts at. */
    private static Claim trimmed(Claim claim, Ranges held, List<Claim> all) {
        long start = claim.rest().start();
        long end = Math.min(claim.rest().end(), held.nextPresent(start));
        for (Claim other : all) {
            long otherStart = other.rest().start();
            boolean takenOver = otherStart == start && claim.splittable() && !other.splittable();
            if (other.rest().length() > 0 && (otherStart > start || takenOver)) {
                end = Math.min(end, otherStart);
            }
        }
        return new Claim(new Range(start, end), claim.bytesPerSecond(), claim.splittable());
    }

    /** Cuts where both would finish at the same time. */
    private static Optional<Range> tail(Claim slow, double bytesPerSecond) {
        double own = slow.bytesPerSecond();
        double kept = own / Math.max(1, own + Math.max(own, bytesPerSecond));
        var tail = new Range(
                slow.rest().start() + (long) (slow.rest().length() * kept),
                slow.rest().end());
        return tail.length() >= SMALLEST_SPLIT ? Optional.of(tail) : Optional.empty();
    }
}
