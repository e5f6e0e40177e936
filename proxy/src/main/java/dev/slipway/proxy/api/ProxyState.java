package dev.slipway.proxy.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a proxy has made of its orders.
 *
 * @param draining by environment, the generations that are in no route any more and still have requests
 */
public record ProxyState(String ordersId, List<RouteState> routes, Map<String, List<Long>> draining) {
    /**
     * @param closed by number, why a port that it needs is not open
     * @param unreachable the generations that take no connection
     */
    public record RouteState(
            Orders.Name name,
            Map<Integer, String> closed,
            List<HostState> hosts,
            List<Long> unreachable,
            @Nullable Trial trial) {}

    public record HostState(
            String host, Security security, @Nullable String problem) {}

    /** PLAIN: it can have no certificate. PENDING and FAILED: it has none yet, and is not served. */
    public enum Security {
        SECURE,
        PLAIN,
        PENDING,
        FAILED
    }

    public record Trial(String id, Tally canary, Tally baseline) {}

    /** @param latencies entry {@code i} counts the answers that began within 2^(i/2) ms, and no sooner than the one before */
    public record Tally(long requests, long errors, List<Long> latencies) {}
}
