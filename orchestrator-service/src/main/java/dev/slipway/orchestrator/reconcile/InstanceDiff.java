package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An environment's instances, compared with a target. */
public final class InstanceDiff {

    private final Map<String, Group> groups = new LinkedHashMap<>();
    private final List<Slot> slots = new ArrayList<>();
    private final List<Instance> strays;
    private final Restraint restraint;

    public InstanceDiff(Target target, Environment environment, Fleet fleet) {
        restraint = target.restraint();
        List<Instance> instances = environment.instances().stream()
                .filter(instance -> !instance.spec().purge())
                .toList();
        Map<String, List<Instance>> byWorkload = instances.stream().collect(Collectors.groupingBy(Instance::workload));
        Set<String> planned = target.names();
        for (Definition definition : target.definitions()) {
            Workload workload = definition.workload();
            var group = new Group(
                    definition,
                    Layout.of(
                            workload, planned, byWorkload.getOrDefault(workload.name(), List.of()), environment, fleet),
                    workload.dependsOn().stream()
                            .map(name -> requireNonNull(groups.get(name)))
                            .toList(),
                    target,
                    fleet,
                    environment.now());
            groups.put(workload.name(), group);
            slots.addAll(group.slots());
        }
        Set<Long> slotted = slots.stream()
                .flatMap(slot -> slot.members().stream())
                .map(Instance::generation)
                .collect(Collectors.toSet());
        strays = instances.stream()
                .filter(instance -> !slotted.contains(instance.generation()))
                .toList();
    }

    /** Each after those that it depends on. */
    public Collection<Group> groups() {
        return groups.values();
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(groups.keySet());
    }

    public Optional<Group> group(String workload) {
        return Optional.ofNullable(groups.get(workload));
    }

    public Stream<Slot> slots() {
        return slots.stream();
    }

    /** Instances for which the target has no slot. */
    public List<Instance> strays() {
        return strays;
    }

    public Restraint restraint() {
        return restraint;
    }
}
