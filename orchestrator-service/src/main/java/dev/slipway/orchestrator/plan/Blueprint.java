package dev.slipway.orchestrator.plan;

import java.util.List;
import java.util.Map;

/**
 * A plan, and what it said before announcements replaced its sources.
 *
 * @param declared for each workload that runs an announced build, the source that its author wrote
 */
public record Blueprint(Plan plan, Map<String, Source> declared) {

    public static final Blueprint EMPTY = asWritten(Plan.EMPTY);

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
        return new Blueprint(plan, declared);
    }
}
