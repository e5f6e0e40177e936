package dev.slipway.orchestrator.environment;

import java.util.List;
import java.util.stream.IntStream;

/** @param latencies entry {@code i} counts the answers that began within 2^(i/2) ms, and no sooner than the one before */
public record Tally(long requests, long errors, List<Long> latencies) {
    public static final Tally NONE = new Tally(0, 0, List.of());

    /** The last holds all above a minute. */
    static final int BUCKETS = 33;

    public static long upperMillis(int bucket) {
        return Math.round(Math.pow(2, bucket / 2.0));
    }

    public Tally plus(Tally other) {
        return new Tally(
                requests + other.requests,
                errors + other.errors,
                IntStream.range(0, BUCKETS)
                        .mapToObj(bucket -> in(bucket) + other.in(bucket))
                        .toList());
    }

    public long answers() {
        return slowerThan(-1);
    }

    public long slowerThan(int bucket) {
        return IntStream.range(bucket + 1, BUCKETS).mapToLong(this::in).sum();
    }

    /** The first bucket by which this share of the answers had begun. */
    public int bucketOf(double share) {
        double rest = (1 - share) * answers();
        return IntStream.range(0, BUCKETS)
                .filter(bucket -> slowerThan(bucket) <= rest)
                .findFirst()
                .orElseThrow();
    }

    boolean isSound() {
        return latencies.size() <= BUCKETS
                && errors >= 0
                && errors <= requests
                && requests < 1L << 48
                && latencies.stream().allMatch(count -> count >= 0 && count <= requests);
    }

    private long in(int bucket) {
        return bucket < latencies.size() ? latencies.get(bucket) : 0;
    }
}
