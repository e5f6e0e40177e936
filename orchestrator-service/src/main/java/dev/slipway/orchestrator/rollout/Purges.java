package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.StoredHome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Deletes the stacks and the volumes that a goal has no use for. Each call returns what it has asked nodes to delete. */
record Purges(Goal goal, Roster roster, Fleet fleet) {

    List<VolumeStatus> purgeUnused() {
        return advance(new Inventory(roster, goal.plan()).mayBePurged(fleet));
    }

    /** A stack that this deployment began to create, and that never came up, holds nothing. Heat may still be at it. */
    List<VolumeStatus> purgeUnfinishedStacks() {
        return advance((home, volume) ->
                volume.equals(Volumes.STACK) && Inventory.canBeDeleted(home, volume, fleet) && isUnfinishedStack(home));
    }

    Optional<Failure> failure() {
        return roster.all().stream()
                .filter(instance -> instance.isFailedPurge() && instance.belongsTo(goal.deploymentId()))
                .map(instance -> instance.stored.getFailure())
                .findFirst();
    }

    /**
     * On a node that has not confirmed the stop, it may have come up since. And a node that never had the template has made
     * no stack, so any that it has is an older one.
     */
    private boolean isUnfinishedStack(StoredHome home) {
        List<Instance> attempts = roster.all().stream()
                .filter(instance -> instance.stored.getRan() && instance.uses(home, Volumes.STACK))
                .toList();
        return home.getNewVolumes().contains(Volumes.STACK)
                && attempts.stream()
                        .anyMatch(attempt -> attempt.wasStartedBy(goal.deploymentId())
                                && attempt.report().map(StageEvent::getSha256).isPresent())
                && attempts.stream().noneMatch(Instance::occupiesNode);
    }

    private List<VolumeStatus> advance(BiPredicate<StoredHome, String> mayGo) {
        if (failure().isPresent()) {
            return List.of();
        }
        var inventory = new Inventory(roster, goal.plan());
        List<Doomed> doomed = roster.homes().all().stream()
                .map(home -> new Doomed(
                        home,
                        inventory.unused(home).stream()
                                .filter(volume -> mayGo.test(home, volume))
                                .toList()))
                .toList();
        Optional<String> nextStack = nextStack(doomed);
        List<VolumeStatus> asked = new ArrayList<>();
        for (Doomed each : doomed) {
            StoredHome home = each.home();
            List<String> due = each.volumes().stream()
                    .filter(volume ->
                            !volume.equals(Volumes.STACK) || nextStack.equals(Optional.of(home.getWorkload())))
                    .toList();
            if (!due.isEmpty()) {
                Inventory.describeUnused(home, due).forEach(asked::add);
                roster.purge(home, due, goal.deploymentId());
            }
        }
        return asked;
    }

    /**
     * A stack may use what its dependencies have made, so those go after it, and stay if it does. Stacks that different
     * versions left behind can form a cycle, and then any will do.
     */
    private static Optional<String> nextStack(List<Doomed> doomed) {
        List<StoredHome> stacks = doomed.stream()
                .filter(each -> each.volumes().contains(Volumes.STACK))
                .map(Doomed::home)
                .toList();
        Set<String> needed = new HashSet<>();
        stacks.forEach(stack -> needed.addAll(stack.getDependsOn()));
        return stacks.stream()
                .filter(stack -> !needed.contains(stack.getWorkload()))
                .findFirst()
                .or(() -> stacks.stream().findFirst())
                .map(StoredHome::getWorkload);
    }

    private record Doomed(StoredHome home, List<String> volumes) {}
}
