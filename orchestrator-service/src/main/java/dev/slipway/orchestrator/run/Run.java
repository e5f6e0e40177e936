package dev.slipway.orchestrator.run;

import dev.slipway.orchestrator.status.RunStatus;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One that has not ended.
 *
 * @param command empty for the job's own
 */
public record Run(
        RunStatus status, List<String> command, @Nullable Duration timeout) {

    String id() {
        return status.origin().id();
    }

    String workload() {
        return status.origin().workload();
    }

    boolean isScheduled() {
        return status.origin().scheduledFor() != null;
    }

    Run withStatus(RunStatus status) {
        return new Run(status, command, timeout);
    }
}
