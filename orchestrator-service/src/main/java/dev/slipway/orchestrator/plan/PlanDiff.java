package dev.slipway.orchestrator.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param unresolved the same as now, unless looking up their source finds new content */
public record PlanDiff(
        List<String> added,
        List<String> changed,
        List<String> removed,
        List<String> unchanged,
        List<String> unresolved,
        List<WorkloadChange> changes) {

    public record WorkloadChange(String workload, List<FieldChange> fields, boolean restarts, List<String> notes) {}

    public record FieldChange(
            String path, @Nullable String before, @Nullable String after) {}
}
