package dev.slipway.orchestrator.volume;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.schemas.plan.Volumes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Says which stacks and volumes a deployment deletes next. Ask again once nodes have done so, since stacks go one workload at a time. */
public record Purges(Environment environment, Plan plan, String deploymentId, Fleet fleet) {

    /** A stack is purged before those that it depends on. */
    public static List<Action.NoteDependencies> noteDependencies(Environment environment, Plan plan) {
        List<VolumeLocation> stacks = environment.volumes().all().stream()
                .filter(location -> location.volumes().contains(Volumes.STACK))
                .toList();
        Map<String, Set<String>> dependencies = stacks.isEmpty() ? Map.of() : plan.allDependencies();
        return stacks.stream()
                .flatMap(stack -> Stream.ofNullable(dependencies.get(stack.workload()))
                        .map(names -> new Action.NoteDependencies(stack, List.copyOf(names))))
                .toList();
    }

    /** Of what the plan has no use for. */
    public List<Action.Purge> ofUnused() {
        return next(new Inventory(environment, plan).mayBePurged(fleet));
    }

    /** A stack that this deployment began to create, and that never came up, holds nothing. Heat may still be at it. */
    public List<Action.Purge> ofUnfinishedStacks() {
        return next((location, volume) -> volume.equals(Volumes.STACK)
                && Inventory.canBeDeleted(location, volume, fleet)
                && isUnfinishedStack(location));
    }

    /** Why a stack that this deployment should have deleted is still there. */
    public Optional<Failure> failure() {
        return environment.instances().stream()
                .filter(instance -> instance.isFailedPurge() && instance.belongsTo(deploymentId))
                .map(Instance::failure)
                .findFirst();
    }

    /**
     * On a node that has not confirmed the stop, it may have come up since. And a node that never had the template has made
     * no stack, so any that it has is an older one.
     */
    private boolean isUnfinishedStack(VolumeLocation location) {
        List<Instance> attempts = environment.instances().stream()
                .filter(instance -> instance.run().ran() && instance.uses(location, Volumes.STACK))
                .toList();
        return location.newVolumes().contains(Volumes.STACK)
                && attempts.stream()
                        .anyMatch(attempt -> attempt.wasStartedBy(deploymentId)
                                && attempt.report() != null
                                && attempt.report().sha256() != null)
                && attempts.stream().noneMatch(Instance::occupiesNode);
    }

    private List<Action.Purge> next(BiPredicate<VolumeLocation, String> mayGo) {
        if (failure().isPresent()) {
            return List.of();
        }
        var inventory = new Inventory(environment, plan);
        Map<VolumeLocation, List<String>> doomed = new LinkedHashMap<>();
        environment
                .volumes()
                .all()
                .forEach(location -> doomed.put(
                        location,
                        inventory.unused(location).stream()
                                .filter(volume -> mayGo.test(location, volume))
                                .toList()));
        Optional<String> nextStack = nextStack(doomed.entrySet().stream()
                .filter(each -> each.getValue().contains(Volumes.STACK))
                .map(Map.Entry::getKey)
                .toList());
        List<Action.Purge> purges = new ArrayList<>();
        doomed.forEach((location, volumes) -> {
            List<String> due = volumes.stream()
                    .filter(volume ->
                            !volume.equals(Volumes.STACK) || nextStack.equals(Optional.of(location.workload())))
                    .toList();
            if (!due.isEmpty()) {
                purges.add(new Action.Purge(location, due, deploymentId));
            }
        });
        return purges;
    }

    /**
     * A stack may use what its dependencies have made, so those go after it, and stay if it does. Stacks that different
     * versions left behind can form a cycle, and then any will do.
     */
    private static Optional<String> nextStack(List<VolumeLocation> stacks) {
        Set<String> needed = new HashSet<>();
        stacks.forEach(stack -> needed.addAll(stack.dependsOn()));
        return stacks.stream()
                .filter(stack -> !needed.contains(stack.workload()))
                .findFirst()
                .or(() -> stacks.stream().findFirst())
                .map(VolumeLocation::workload);
    }
}
