package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.state.Outbox;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.store.Phase;
import dev.slipway.schemas.topic.AssignmentKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers the generations of each instance on each node into the one record that its node reads. */
final class Assignments {

    private final String environment;
    private final Function<Instance, Generation> generations;
    private final Map<AssignmentKey, List<Instance>> members = new HashMap<>();
    private final Set<AssignmentKey> changed = new LinkedHashSet<>();

    Assignments(String environment, List<Instance> instances, Function<Instance, Generation> generations) {
        this.environment = environment;
        this.generations = generations;
        for (Instance instance : instances) {
            if (instance.node() != null) {
                members.computeIfAbsent(key(instance), key -> new ArrayList<>()).add(instance);
                if (instance.stored.getUnsent()) {
                    instance.stored.setUnsent(false);
                    changed.add(key(instance));
                }
            }
        }
    }

    void send(Outbox outbox, List<Instance> dropped) {
        dropped.stream().filter(this::isStillListed).map(this::key).forEach(changed::add);
        changed.forEach(key -> outbox.assign(key, assignment(key)));
    }

    private boolean isStillListed(Instance dropped) {
        if (dropped.node() == null || dropped.is(Phase.UNPLACED)) {
            return false;
        }
        return dropped.stored.getUnsent() || !dropped.is(Phase.ENDED) || isKept(dropped, members(key(dropped)));
    }

    private @Nullable Assignment assignment(AssignmentKey key) {
        List<Instance> all = members(key);
        List<Generation> wanted =
                all.stream().filter(Instance::isAssigned).map(generations).toList();
        List<Retirement> retirements = all.stream()
                .filter(instance -> instance.is(Phase.RETIRED))
                .map(Assignments::retirement)
                .toList();
        if (wanted.isEmpty() && retirements.isEmpty()) {
            return null;
        }
        List<String> keep = all.stream()
                .filter(instance -> isKept(instance, all))
                .map(instance -> Objects.requireNonNull(instance.stored.getSha256()))
                .distinct()
                .toList();
        return new Assignment(key.node(), environment, key.workload(), key.replica(), wanted, retirements, keep);
    }

    /** An instance that has been replaced is remembered until its deployment ends, and its artifact with it. */
    private static boolean isKept(Instance instance, List<Instance> all) {
        String sha256 = instance.stored.getSha256();
        return sha256 != null
                && !instance.isLive()
                && instance.wasEstablished()
                && all.stream().anyMatch(other -> other.isAssigned() && !sha256.equals(other.stored.getSha256()));
    }

    private static Retirement retirement(Instance instance) {
        return new Retirement(
                instance.generation(),
                instance.stored.getDeploymentId(),
                instance.stored.getPurge() ? instance.stored.getVolumes() : List.of());
    }

    private List<Instance> members(AssignmentKey key) {
        return members.getOrDefault(key, List.of());
    }

    private AssignmentKey key(Instance instance) {
        return new AssignmentKey(instance.placedNode(), environment, instance.workload(), instance.replica());
    }
}
