package dev.slipway.orchestrator.projection;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Health;
import dev.slipway.orchestrator.status.NodeBehind;
import dev.slipway.orchestrator.status.RouteStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Whether the version in force is up, and which nodes lack some of it. */
public record Condition(Health health, List<NodeBehind> behind) {

    /** So that they fit in a record. */
    private static final int MAX_BEHIND = 2000;

    private static final int MAX_MESSAGE = 300;

    /** @param diff against the version in force */
    public static Condition of(InstanceDiff diff, @Nullable String runningDeployment, Fleet fleet) {
        List<NodeBehind> behind = behind(diff, runningDeployment);
        Set<Health> replicas = EnumSet.noneOf(Health.class);
        diff.slots()
                .filter(slot -> !slot.workload().isJob())
                .forEach(slot -> healthOf(slot, fleet).ifPresent(replicas::add));
        if (behind.stream().anyMatch(node -> node.error() != null) && !replicas.equals(EnumSet.of(Health.DOWN))) {
            replicas.add(Health.DEGRADED);
        }
        return new Condition(overall(replicas), behind);
    }

    /** Replicas that are up are of little use behind an address that is not served. */
    Condition given(List<RouteStatus> routes) {
        return health == Health.HEALTHY && routes.stream().anyMatch(route -> route.error() != null)
                ? new Condition(Health.DEGRADED, behind)
                : this;
    }

    /** A replica is up if any generation of it is, so a sound update stays HEALTHY throughout. */
    private static Optional<Health> healthOf(Slot slot, Fleet fleet) {
        List<Instance> running =
                slot.members().stream().filter(Instance::isRunning).toList();
        List<Instance> up = running.stream()
                .filter(member -> member.isHealthy() && !fleet.isLost(member.node()))
                .toList();
        if (!up.isEmpty()) {
            return Optional.of(up.stream().allMatch(Instance::isCrashLooping) ? Health.DEGRADED : Health.HEALTHY);
        } else if (running.stream().anyMatch(member -> fleet.isLost(member.node()))) {
            return Optional.of(Health.UNKNOWN);
        }
        boolean expected = !slot.workload().everyNode()
                || !(fleet.isLost(slot.requiredNode()) || (running.isEmpty() && fleet.isDraining(slot.requiredNode())));
        return expected ? Optional.of(Health.DOWN) : Optional.empty();
    }

    private static Health overall(Set<Health> replicas) {
        if (replicas.contains(Health.DOWN) || replicas.contains(Health.DEGRADED)) {
            return replicas.equals(EnumSet.of(Health.DOWN)) ? Health.DOWN : Health.DEGRADED;
        } else if (replicas.contains(Health.UNKNOWN)) {
            return Health.UNKNOWN;
        }
        return replicas.isEmpty() ? Health.NONE : Health.HEALTHY;
    }

    /** A slot that the running deployment has come to is its affair. */
    private static List<NodeBehind> behind(InstanceDiff diff, @Nullable String runningDeployment) {
        Map<String, NodeBehind> nodes = new TreeMap<>();
        diff.slots()
                .filter(slot -> slot.workload().everyNode())
                .filter(slot -> slot.members().stream()
                        .noneMatch(member -> (member.hasArrived() && member.isOf(slot.definition()))
                                || (member.belongsTo(runningDeployment)
                                        && member.owner().role() != null
                                        && member.run().ran())))
                .map(slot -> new NodeBehind(requireNonNull(slot.requiredNode()), lastFailureIn(slot)))
                .forEach(node ->
                        nodes.merge(node.node(), node, (first, second) -> first.error() != null ? first : second));
        return nodes.values().stream().limit(MAX_BEHIND).toList();
    }

    private static @Nullable Failure lastFailureIn(Slot slot) {
        return slot.members().stream()
                .filter(member -> member.isOf(slot.definition()) && member.failure() != null)
                .reduce((older, newer) -> newer)
                .map(member -> member.failing(
                        requireNonNull(member.failure()).code(),
                        Wording.shorten(member.failure().message(), MAX_MESSAGE)))
                .orElse(null);
    }
}
