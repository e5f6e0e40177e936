package dev.slipway.orchestrator.controller;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.status.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lets a deployment go on without the nodes on which a workload fails, up to its {@code update.maxFailedNodes}. Such a
 * node is from then on treated as one that was away: it keeps or gets back what worked, and is listed as behind.
 *
 * @param workloads those that have a budget, and a new definition
 */
public record FailureBudget(String deploymentId, Set<String> workloads) {
    public static FailureBudget of(String deploymentId, Target target, Target inForce) {
        Map<String, String> before = inForce.fingerprints();
        return new FailureBudget(
                deploymentId,
                target.definitions().stream()
                        .filter(definition -> definition.workload().update().toleratesFailedNodes()
                                && !definition
                                        .fingerprint()
                                        .equals(before.get(definition.workload().name())))
                        .map(definition -> definition.workload().name())
                        .collect(Collectors.toSet()));
    }

    public boolean covers(String workload) {
        return workloads.contains(workload);
    }

    /** Writes off instances that have lapsed after they came up, and marks what a failed node falls back to. */
    public List<Action> actions(Environment environment, long versionInForce) {
        List<Instance> instances = environment.instances().stream()
                .filter(instance -> covers(instance.workload()))
                .toList();
        List<Action> actions = new ArrayList<>();
        Map<List<String>, String> failed = new HashMap<>();
        for (Instance instance : instances) {
            Failure lapse = instance.is(Phase.RUN) && instance.wasStartedBy(deploymentId)
                    ? instance.run().lapse()
                    : null;
            if (lapse != null) {
                actions.add(new Action.Fail(instance.generation(), lapse, Instance.NEVER));
                actions.add(new Action.Withdraw(instance.generation()));
            }
            if (lapse != null || isSpent(instance)) {
                failed.put(placeOf(instance), instance.spec().fingerprint());
            }
        }
        for (Instance old : instances) {
            String fingerprint = failed.get(placeOf(old));
            if (fingerprint != null
                    && old.wasEstablished()
                    && old.spec().version() == null
                    && !fingerprint.equals(old.spec().fingerprint())) {
                actions.add(new Action.Label(old.generation(), versionInForce));
            }
        }
        return actions;
    }

    /** The failure that ends the deployment: too many nodes have failed, all that were tried, or one that cannot be spared. */
    public Optional<Failure> overrun(InstanceDiff diff) {
        for (Group group : diff.groups()) {
            List<Failure> failures = failuresIn(group).toList();
            if (failures.isEmpty()) {
                continue;
            }
            int allowed = group.workload()
                    .update()
                    .failedNodesAllowedAmong(group.slots().size());

            Failure last = failures.get(failures.size() - 1);
            if (failures.size() > allowed) {
                return Optional.of(explained(
                        last,
                        "That makes " + failures.size() + " failed nodes, and update.maxFailedNodes allows " + allowed
                                + "."));
            } else if (!group.has(Slot.State.FILLED) && !group.has(Slot.State.OPEN)) {
                return Optional.of(explained(last, "It has come up on no node."));
            } else if (group.has(Slot.State.FILLED)
                    && diff.slots()
                            .anyMatch(slot -> slot.is(Slot.State.GIVEN_UP)
                                    && !slot.workload().everyNode())) {
                return Optional.of(explained(last, "Another workload needs it on that node."));
            }
        }
        return Optional.empty();
    }

    private Stream<Failure> failuresIn(Group group) {
        return group.slots().stream()
                .filter(slot -> covers(slot.workload().name()) && slot.is(Slot.State.GIVEN_UP))
                .flatMap(slot -> slot.members().stream().filter(this::isSpent).limit(1))
                .map(instance -> requireNonNull(instance.failure()));
    }

    private boolean isSpent(Instance instance) {
        return instance.wasStartedBy(deploymentId) && instance.isWrittenOff();
    }

    private static List<String> placeOf(Instance instance) {
        return List.of(instance.workload(), String.valueOf(instance.node()));
    }

    private static Failure explained(Failure cause, String why) {
        return new Failure(
                cause.code(),
                cause.message() + " " + why,
                cause.workload(),
                cause.replica(),
                cause.node(),
                cause.generation());
    }
}
