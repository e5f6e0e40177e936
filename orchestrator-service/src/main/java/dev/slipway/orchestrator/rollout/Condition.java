package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What an environment has on its nodes, and whether its current version is up. */
public record Condition(Health health, List<InstanceStatus> instances) {

    /**
     * @param current the version in force
     * @param aimedAt what a running deployment is on its way to, else the same
     */
    public static Condition of(Roster roster, Plan current, Plan aimedAt, Fleet fleet) {
        Map<String, Boolean> movable = new HashMap<>();
        for (Plan plan : List.of(current, aimedAt)) {
            plan.getWorkloads().forEach(workload -> movable.put(workload.getName(), Plans.isMovable(workload)));
        }
        return new Condition(health(roster, current, fleet), Rows.ofEnvironment(roster.all(), movable, fleet));
    }

    /** A replica is up if any generation of it is, so a sound update stays HEALTHY throughout. */
    private static Health health(Roster roster, Plan current, Fleet fleet) {
        Map<String, List<Instance>> running =
                roster.all().stream().filter(Instance::isRunning).collect(Collectors.groupingBy(Instance::workload));
        Set<Health> replicas = EnumSet.noneOf(Health.class);
        for (Workload workload : current.getWorkloads()) {
            if (Plans.isJob(workload)) {
                continue;
            }
            String name = workload.getName();
            for (Slot slot : Layout.of(workload, running.getOrDefault(name, List.of()), roster, fleet)) {
                if (slot.members.stream().anyMatch(member -> member.isHealthy() && !fleet.isLost(member.node()))) {
                    replicas.add(Health.HEALTHY);
                } else if (slot.members.stream().anyMatch(member -> fleet.isLost(member.node()))) {
                    replicas.add(Health.UNKNOWN);
                } else if (!(workload.getEveryNode() && fleet.isLost(slot.requiredNode))) {
                    replicas.add(Health.DOWN);
                }
            }
        }
        if (replicas.contains(Health.DOWN)) {
            return replicas.size() == 1 ? Health.DOWN : Health.DEGRADED;
        }
        if (replicas.contains(Health.UNKNOWN)) {
            return Health.UNKNOWN;
        }
        return replicas.isEmpty() ? Health.NONE : Health.HEALTHY;
    }
}
