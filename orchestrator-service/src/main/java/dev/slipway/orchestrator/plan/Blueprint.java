package dev.slipway.orchestrator.plan;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A plan, and what it said before announcements replaced its sources.
 *
 * @param declared for each workload that runs an announced build, the source that its author wrote
 * @param scales by workload, the replicas that stand in for the plan's
 */
public record Blueprint(Plan plan, Map<String, Source> declared, Map<String, Integer> scales) {

    public static final Blueprint EMPTY = asWritten(Plan.EMPTY);

    public Blueprint(Plan plan, Map<String, Source> declared) {
        this(plan, declared, Map.of());
    }

    public static Blueprint asWritten(Plan plan) {
        return new Blueprint(plan, Map.of());
    }

    public List<Interest> interests() {
        return plan.workloads().stream()
                .flatMap(workload -> workload.follow().stream().map(follow -> {
                    Source source = workload.source().orElseThrow();
                    return Interest.of(follow, source, declared.getOrDefault(workload.name(), source));
                }))
                .distinct()
                .toList();
    }

    public Blueprint withPlan(Plan plan) {
        return new Blueprint(plan, declared, scales);
    }

    /** What should run. */
    public Plan scaled() {
        return scales.isEmpty() ? plan : plan.map(workload -> workload.withReplicas(replicasOf(workload)));
    }

    /** Whose volumes are in use. A replica that has only been scaled away keeps its own through a purge. */
    public Plan atItsWidest() {
        return scales.isEmpty()
                ? plan
                : plan.map(workload -> workload.withReplicas(Math.max(workload.replicas(), replicasOf(workload))));
    }

    /** With the scales of the other, wherever the plan's own replicas are the same in both. */
    public Blueprint keepingScalesOf(Blueprint other) {
        Map<String, Workload> own = plan.byName();
        Map<String, Integer> kept = new TreeMap<>();
        for (Workload was : other.plan.workloads()) {
            Workload now = own.get(was.name());
            if (other.scales.containsKey(was.name())
                    && now != null
                    && !now.isJob()
                    && !now.everyNode()
                    && now.replicas() == was.replicas()) {
                kept.put(was.name(), other.replicasOf(was));
            }
        }
        return new Blueprint(plan, declared, Collections.unmodifiableMap(kept));
    }

    public Blueprint scaling(Workload workload, int replicas) {
        Map<String, Integer> changed = new TreeMap<>(scales);
        changed.put(workload.name(), replicas);
        changed.remove(workload.name(), workload.replicas());
        return new Blueprint(plan, declared, Collections.unmodifiableMap(changed));
    }

    private int replicasOf(Workload workload) {
        return scales.getOrDefault(workload.name(), workload.replicas());
    }
}
