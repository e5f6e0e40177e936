package dev.slipway.delta;

/**
 * A delta that is ready. Each digest is 64 hex digits.
 *
 * @param sha256 of the delta itself
 * @param exact as in {@link Outcome}
 */
public record Offer(String base, String target, long wholeBytes, String sha256, long bytes, boolean exact) {
    /** Below this, asking for a delta costs about as much as the file. */
    public static final long SMALLEST_FILE = 256 << 10;

    /** How many bases one question may name. */
    public static final int MOST_BASES = 3;

    /** For an asker that did not know the digest, and has the file already. */
    public static Offer unchanged(String sha256) {
        return new Offer(sha256, sha256, 0, sha256, 0, true);
    }

    public boolean needsNoDelta() {
        return base.equals(target);
    }
}
