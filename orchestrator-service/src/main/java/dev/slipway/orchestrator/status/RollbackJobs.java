package dev.slipway.orchestrator.status;

import java.util.List;

/**
 * @param skippedJobs those of the version that a rollback returns to, which it does not run again
 * @param jobsNotUndone those of the version that it leaves, whose effects stay
 */
public record RollbackJobs(List<String> skippedJobs, List<String> jobsNotUndone) {

    public static final RollbackJobs NONE = new RollbackJobs(List.of(), List.of());
}
