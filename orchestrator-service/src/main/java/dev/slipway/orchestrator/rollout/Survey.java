package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Slot.State;
import dev.slipway.schemas.plan.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The instances held up against the goal. It is out of date as soon as one of them moves. */
final class Survey {

    private final Map<String, Group> groups = new LinkedHashMap<>();
    private final List<Instance> strays = new ArrayList<>();

    Survey(Goal goal, Roster roster, Fleet fleet) {
        this(goal, roster, fleet, roster.now());
    }

    /** As a deployment that started now would see it, which tries again what has been given up on. */
    static Survey forgivingFailures(Goal goal, Roster roster, Fleet fleet) {
        return new Survey(goal, roster, fleet, Faults.NEVER);
    }

    private Survey(Goal goal, Roster roster, Fleet fleet, Instant now) {
        List<Instance> instances = roster.all().stream()
                .filter(instance -> !instance.stored.getPurge())
                .toList();
        Map<String, List<Instance>> byWorkload = instances.stream().collect(Collectors.groupingBy(Instance::workload));
        Set<Instance> slotted = new HashSet<>();
        for (Workload workload : Plans.inDependencyOrder(goal.plan()).values()) {
            List<Slot> slots =
                    Layout.of(workload, byWorkload.getOrDefault(workload.getName(), List.of()), roster, fleet);
            List<Group> dependencies = workload.getDependsOn().stream()
                    .map(name -> Objects.requireNonNull(groups.get(name)))
                    .toList();
            groups.put(workload.getName(), new Group(workload, slots, dependencies, goal, fleet, now));
            slots.forEach(slot -> slotted.addAll(slot.members));
        }
        instances.stream().filter(instance -> !slotted.contains(instance)).forEach(strays::add);
    }

    /** Each after those that it depends on. */
    Collection<Group> groups() {
        return groups.values();
    }

    /** Instances for which the goal has no slot. */
    List<Instance> strays() {
        return strays;
    }

    void forEachSlot(BiConsumer<Group, Slot> action) {
        groups().forEach(group -> group.slots.forEach(slot -> action.accept(group, slot)));
    }

    boolean has(State state) {
        return groups().stream().anyMatch(group -> group.has(state));
    }
}
