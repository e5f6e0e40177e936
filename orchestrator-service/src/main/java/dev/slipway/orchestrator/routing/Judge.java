package dev.slipway.orchestrator.routing;

import dev.slipway.orchestrator.environment.Tally;
import dev.slipway.orchestrator.status.TrafficComparison;

/**
 * Says whether a new version is worse than the old one beyond chance. It is asked again with each report, so the bar is
 * set for a test that is repeated many times, and a difference must also be large enough to matter.
 */
public record Judge(Tally canary, Tally baseline) {
    /** For each version. With so many, one error in five is missed less than once in a hundred times. */
    public static final int LEAST_REQUESTS = 100;

    /** The logarithm of a likelihood ratio. Chance reaches it in one look of about 10,000. */
    private static final double BEYOND_CHANCE = 7;

    private static final double MORE_ERRORS_BY = 0.005;
    private static final double MORE_SLOW_ANSWERS_BY = 0.1;

    /** About 23 ms. No answer that began sooner is slow. */
    private static final int QUICK_BUCKET = 9;

    /** @param baked whether the new version has had its time, since most programs are slow at first */
    public TrafficComparison compare(String workload, boolean baked) {
        return new TrafficComparison(workload, figuresOf(canary), figuresOf(baseline), verdict(baked));
    }

    private TrafficComparison.Verdict verdict(boolean baked) {
        if (isMoreOften(canary.errors(), canary.requests(), baseline.errors(), baseline.requests(), MORE_ERRORS_BY)) {
            return TrafficComparison.Verdict.MORE_ERRORS;
        } else if (canary.requests() < LEAST_REQUESTS || baseline.requests() < LEAST_REQUESTS) {
            return TrafficComparison.Verdict.TOO_FEW_REQUESTS;
        }
        // Slow is twice what nine in ten of the old version's answers stay within.
        int slow = Math.max(QUICK_BUCKET, baseline.bucketOf(0.9) + 2);
        return baked
                        && isMoreOften(
                                canary.slowerThan(slow),
                                canary.answers(),
                                baseline.slowerThan(slow),
                                baseline.answers(),
                                MORE_SLOW_ANSWERS_BY)
                ? TrafficComparison.Verdict.SLOWER
                : TrafficComparison.Verdict.NO_WORSE;
    }

    /** A G-test of two rates against the one that they would share. */
    private static boolean isMoreOften(long some, long of, long others, long ofOthers, double margin) {
        if (of == 0 || ofOthers == 0 || (double) some / of < (double) others / ofOthers + margin) {
            return false;
        }
        return fit(some, of) + fit(others, ofOthers) - fit(some + others, of + ofOthers) >= BEYOND_CHANCE;
    }

    private static double fit(long some, long of) {
        return part(some, of) + part(of - some, of);
    }

    private static double part(long count, long of) {
        return count == 0 ? 0 : count * Math.log((double) count / of);
    }

    private static TrafficComparison.Figures figuresOf(Tally tally) {
        boolean any = tally.answers() > 0;
        return new TrafficComparison.Figures(
                tally.requests(),
                tally.errors(),
                any ? Tally.upperMillis(tally.bucketOf(0.5)) : null,
                any ? Tally.upperMillis(tally.bucketOf(0.99)) : null);
    }
}
