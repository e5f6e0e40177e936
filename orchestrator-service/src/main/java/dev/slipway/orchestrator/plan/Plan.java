package dev.slipway.orchestrator.plan;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** @param workloads in the order in which they were written */
public record Plan(List<Workload> workloads, @Nullable PlanText text) {

    public static final Plan EMPTY = of(List.of());

    public static Plan of(Collection<Workload> workloads) {
        return new Plan(List.copyOf(workloads), null);
    }

    public Plan withText(@Nullable PlanText text) {
        return new Plan(workloads, text);
    }

    public Plan map(UnaryOperator<Workload> change) {
        return new Plan(workloads.stream().map(change).toList(), text);
    }

    /** A copy, in the plan's order. */
    public Map<String, Workload> byName() {
        Map<String, Workload> named = new LinkedHashMap<>();
        workloads.forEach(workload -> named.put(workload.name(), workload));
        return named;
    }

    /** Each workload after those that it depends on. One whose dependency is missing or circular is left out. */
    public Map<String, Workload> inDependencyOrder() {
        Map<String, Workload> ordered = new LinkedHashMap<>();
        int before;
        do {
            before = ordered.size();
            for (Workload workload : workloads) {
                if (ordered.keySet().containsAll(workload.dependsOn())) {
                    ordered.putIfAbsent(workload.name(), workload);
                }
            }
        } while (ordered.size() > before && ordered.size() < workloads.size());
        return ordered;
    }

    /** For each workload, those that it depends on, also through others. Sorted. */
    public Map<String, Set<String>> allDependencies() {
        Map<String, Set<String>> all = new HashMap<>();
        for (Workload workload : inDependencyOrder().values()) {
            Set<String> names = new TreeSet<>(workload.dependsOn());
            workload.dependsOn().forEach(direct -> names.addAll(all.getOrDefault(direct, Set.of())));
            all.put(workload.name(), names);
        }
        return all;
    }

    /** Its stable ports and host names, and its published ports in the form {@code published:80}. */
    public Stream<String> claims() {
        return workloads.stream()
                .flatMap(workload -> Stream.concat(
                        workload.fronts().values().stream().flatMap(Front::claims),
                        workload.publishedPorts().stream().map(number -> "published:" + number)));
    }
}
