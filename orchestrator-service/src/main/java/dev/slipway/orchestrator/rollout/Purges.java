package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.store.StoredHome;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Deletes the stacks and the volumes that a goal has no use for. */
record Purges(Goal goal, Roster roster) {

    /** Returns whether it has asked for anything. */
    boolean advance(boolean volumesToo, Plan former) {
        boolean failed = failure().isPresent();
        Optional<String> nextStack = failed ? Optional.empty() : nextStack(former);
        int before = roster.moves();
        for (StoredHome home : roster.homes().all()) {
            List<String> due = unnamed(home).stream()
                    .filter(volume -> volume.equals(Volumes.STACK)
                            ? nextStack.equals(Optional.of(home.getWorkload()))
                            : volumesToo && !failed)
                    .toList();
            if (!due.isEmpty()) {
                roster.purge(home, due, goal.deploymentId());
                roster.homes().remove(home, due);
            }
        }
        return roster.moves() != before;
    }

    Optional<Failure> failure() {
        return roster.all().stream()
                .filter(instance -> instance.isFailedPurge() && instance.belongsTo(goal.deploymentId()))
                .map(instance -> instance.stored.getFailure())
                .findFirst();
    }

    /** A stack may use what its dependencies have made, so those go after it, and stay if it does. */
    private Optional<String> nextStack(Plan former) {
        List<String> order = List.copyOf(Plans.inDependencyOrder(former).keySet());
        return roster.homes().all().stream()
                .filter(home -> unnamed(home).contains(Volumes.STACK))
                .map(StoredHome::getWorkload)
                .max(Comparator.comparingInt((String name) -> order.indexOf(name))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private List<String> unnamed(StoredHome home) {
        Workload workload = Plans.byName(goal.plan()).get(home.getWorkload());
        boolean hasSlot = workload != null && (workload.getEveryNode() || home.getReplica() < workload.getReplicas());
        Set<String> named = workload != null && hasSlot ? Volumes.of(workload) : Set.of();
        return home.getVolumes().stream()
                .filter(volume -> !named.contains(volume))
                .toList();
    }
}
