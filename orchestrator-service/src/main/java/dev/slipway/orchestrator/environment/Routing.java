package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Front;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a node's proxy should serve of one environment. {@code node.avdl} says what each field means. */
public record Routing(long revision, List<Route> routes, Map<String, Long> secretVersions) {
    public record Route(
            String workload,
            String port,
            Front.Mode proxy,
            List<Integer> numbers,
            boolean localOnly,
            List<String> hosts,
            @Nullable String certificate,
            List<String> peers,
            Duration hold,
            @Nullable String trial,
            List<Backend> backends) {}

    public record Backend(long generation, String address, int weight, boolean onTrial, Front.@Nullable Mode proxy) {}

    public Stream<Long> generations() {
        return routes.stream().flatMap(route -> route.backends.stream()).map(Backend::generation);
    }
}
