package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.status.Failure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the reconciler has found.
 *
 * @param actions in the order in which they are to be applied
 * @param waits by generation, what the orchestrator makes an instance wait for
 * @param failure the fault that ends the deployment
 */
public record Reconciliation(
        List<Action> actions,
        Map<Long, String> waits,
        @Nullable Failure failure) {

    /** Whether it has freed, emptied or filled a place. No node's answer need follow that, so the next pass should not wait for one. */
    public boolean opensNextStep() {
        return actions.stream()
                .anyMatch(action -> action instanceof Action.Retire
                        || action instanceof Action.Reinstate
                        || action instanceof Action.LeaveToItsSchedule);
    }
}
