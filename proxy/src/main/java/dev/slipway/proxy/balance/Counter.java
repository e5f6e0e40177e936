package dev.slipway.proxy.balance;

import dev.slipway.proxy.api.ProxyState;
import java.util.Arrays;

/** The requests of one version. */
final class Counter {
    /** The last takes all above a minute. */
    private final long[] latencies = new long[33];

    private long requests;
    private long errors;

    void add(long nanos, boolean error) {
        requests++;
        if (error) {
            errors++;
        } else {
            double halfOctaves = 2 * Math.log(Math.max(1, nanos / 1e6)) / Math.log(2);
            latencies[Math.min(latencies.length - 1, (int) Math.ceil(halfOctaves))]++;
        }
    }

    Counter copy() {
        var copy = new Counter();
        System.arraycopy(latencies, 0, copy.latencies, 0, latencies.length);
        copy.requests = requests;
        copy.errors = errors;
        return copy;
    }

    ProxyState.Tally tally() {
        return new ProxyState.Tally(
                requests, errors, Arrays.stream(latencies).boxed().toList());
    }
}
