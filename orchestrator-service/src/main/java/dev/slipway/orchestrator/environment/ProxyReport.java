package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node's proxy has made of its {@link Routing}.
 *
 * @param draining generations that are in no route and still have requests
 */
public record ProxyReport(long revision, List<Route> routes, List<Long> draining) {
    public record Route(
            String workload,
            String port,
            @Nullable String address,
            List<String> urls,
            @Nullable Failure error,
            @Nullable String message,
            List<Long> unreachable,
            @Nullable String trial,
            Tally canary,
            Tally baseline) {}
}
