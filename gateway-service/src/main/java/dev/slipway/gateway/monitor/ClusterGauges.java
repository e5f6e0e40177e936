package dev.slipway.gateway.monitor;

import dev.slipway.gateway.view.Census;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.telemetry.Meters;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The state of the whole cluster. It comes from the copy, so every gateway tells the same, orchestrator or not. */
@Component
final class ClusterGauges {

    private final Census census;
    private final Clock clock;
    private final MultiGauge deployments;
    private final MultiGauge nodes;
    private final MultiGauge environments;
    private final MultiGauge eachEnvironment;
    private final MultiGauge unreached;

    ClusterGauges(Census census, Clock clock, Meters meters) {
        this.census = census;
        this.clock = clock;
        deployments = gauge(meters, "slipway.deployments", "Deployments that have not ended");
        nodes = gauge(meters, "slipway.nodes", "Nodes that have registered");
        environments = gauge(meters, "slipway.environments", "Environments, by the health of their current version");
        eachEnvironment = gauge(
                meters, "slipway.environment.health", "1 for the health that an environment has, and 0 for the others");
        unreached = gauge(
                meters,
                "slipway.unreached.request.age.seconds",
                "Age of the oldest deployment that no orchestrator has read; 0 if there is none");
        meters.beforeEachScrape(this::refresh);
    }

    private void refresh() {
        if (!census.isMeaningful()) {
            return;
        }
        set(
                deployments,
                "state",
                List.of(DeploymentState.QUEUED, DeploymentState.RUNNING, DeploymentState.CANCELLING),
                census::deployments);
        List<NodeState> states = census.nodeStates();
        set(nodes, "state", List.of(NodeState.values()), state -> Collections.frequency(states, state));
        Map<String, Health> healths = census.healthByEnvironment();
        eachEnvironment.register(
                healths.entrySet().stream()
                        .filter(each -> each.getValue() != Health.NONE)
                        .flatMap(each -> Stream.of(Health.HEALTHY, Health.DEGRADED, Health.DOWN, Health.UNKNOWN)
                                .map(health -> MultiGauge.Row.of(
                                        Tags.of("environment", each.getKey(), "health", health.name()),
                                        health == each.getValue() ? 1 : 0)))
                        .toList(),
                true);
        set(
                environments,
                "health",
                List.of(Health.values()),
                health -> Collections.frequency(healths.values(), health));
        long millis = census.oldestUnreached()
                .map(accepted -> Duration.between(accepted, clock.instant()).toMillis())
                .orElse(0L);
        unreached.register(List.of(MultiGauge.Row.of(Tags.empty(), Math.max(0, millis) / 1000.0)), true);
    }

    private static <E extends Enum<E>> void set(
            MultiGauge gauge, String label, List<E> values, ToIntFunction<E> count) {
        gauge.register(
                values.stream()
                        .map(value -> MultiGauge.Row.of(Tags.of(label, value.name()), count.applyAsInt(value)))
                        .toList(),
                true);
    }

    private static MultiGauge gauge(Meters meters, String name, String description) {
        return MultiGauge.builder(name).description(description).register(meters.registry());
    }
}
