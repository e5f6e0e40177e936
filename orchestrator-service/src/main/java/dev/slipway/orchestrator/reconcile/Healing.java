package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Ailment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has instances restarted that have failed their check for {@code health.restartAfter}. A quarter of a workload's replicas
 * at most are restarted at a time, since all of them fail alike when the fault is a dependency's.
 */
public final class Healing {

    private static final int MOST_DOUBLINGS = 5;

    /** One that stays well for this long starts over with the first delay. */
    private static final Duration FORGIVEN_AFTER = Duration.ofMinutes(30);

    private final Instant now;
    private final List<Action.Heal> actions = new ArrayList<>();
    private final List<Instant> looks = new ArrayList<>();

    public Healing(Target inForce, Environment environment, Fleet fleet) {
        now = environment.now();
        if (environment.instances().stream()
                .allMatch(instance -> instance.ailment().sickSince() == null)) {
            return;
        }
        Map<String, List<Instance>> up = environment.instances().stream()
                .filter(instance -> instance.is(Phase.RUN) && instance.isUp() && !fleet.isLost(instance.node()))
                .collect(Collectors.groupingBy(Instance::workload));
        inForce.definitions().stream()
                .map(Definition::workload)
                .filter(workload -> !workload.restartAfter().isZero())
                .forEach(workload -> heal(workload, up.getOrDefault(workload.name(), List.of())));
    }

    public List<Action.Heal> actions() {
        return actions;
    }

    public Optional<Instant> nextLook() {
        return looks.stream().filter(now::isBefore).min(Comparator.naturalOrder());
    }

    /** As its briefing has it. One that is on its way out has given up its turn. */
    static @Nullable Integer orderFor(Instance instance, Instant now) {
        return instance.is(Phase.RUN)
                        && isHealing(instance, now)
                        && instance.restarts() == instance.ailment().healAtRestarts()
                ? instance.restarts()
                : null;
    }

    private static boolean isHealing(Instance instance, Instant now) {
        return now.isBefore(instance.ailment().healingUntil()) && !instance.isHealthy();
    }

    private void heal(Workload workload, List<Instance> instances) {
        long turns = Math.max(1, instances.size() / 4)
                - instances.stream()
                        .filter(instance -> isHealing(instance, now))
                        .count();
        List<Instance> longestWaitingFirst = instances.stream()
                .sorted(Comparator.comparing(instance -> instance.ailment().healingUntil()))
                .toList();
        for (Instance instance : longestWaitingFirst) {
            Ailment ailment = instance.ailment();
            Instant sickSince = ailment.sickSince();
            looks.add(ailment.healingUntil());
            if (sickSince == null || isHealing(instance, now)) {
                continue;
            }
            int heals = sickSince.isAfter(ailment.healingUntil().plus(FORGIVEN_AFTER)) ? 0 : ailment.heals();
            Instant due = sickSince.plus(workload.restartAfter().multipliedBy(1L << Math.min(heals, MOST_DOUBLINGS)));
            looks.add(due);
            if (!due.isAfter(now) && turns-- > 0) {
                Instant until =
                        now.plus(workload.stopTimeout()).plus(workload.health().startTimeout());
                actions.add(new Action.Heal(instance.generation(), until, heals + 1));
                looks.add(until);
            }
        }
    }
}
