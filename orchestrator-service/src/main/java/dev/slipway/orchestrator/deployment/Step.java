package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.controller.Controller;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Reconciler;
import dev.slipway.orchestrator.reconcile.Reconciliation;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.Timeouts;

/**
 * One turn of a controller, the reconciler and the applier, and how things stand after it.
 *
 * @param desired as of {@code environment}, which has the actions applied
 */
public record Step(DesiredState desired, Environment environment, Reconciliation reconciliation, Fleet fleet) {

    public static Step take(Controller controller, EnvironmentScope scope, Applier applier, Fleet fleet) {
        Environment before = scope.environment();
        DesiredState desired = controller.desire(before, fleet);
        Reconciliation found = Reconciler.reconcile(desired, before, fleet);
        if (found.actions().isEmpty()) {
            return new Step(desired, before, found, fleet);
        }
        applier.apply(found.actions());
        Environment after = scope.environment();
        return new Step(controller.desire(after, fleet), after, found, fleet);
    }

    public InstanceDiff diff() {
        return desired.diff();
    }

    /**
     * Whether nothing is left to do but to hear from nodes that are out of reach.
     *
     * @param awaitsLostNodes whether those must be heard from too, as far as they run anything
     */
    public boolean isSettled(boolean awaitsLostNodes) {
        return diff().slots().noneMatch(Slot::isOpen)
                && isAtRest()
                && !(awaitsLostNodes && environment.instances().stream().anyMatch(Instance::occupiesNode));
    }

    /** Whether all that is to stop has. What is not wanted and not released either is needed by a node that is behind. */
    boolean isAtRest() {
        return desired.released().stream().noneMatch(Instance::isLive)
                && environment.instances().stream().noneMatch(this::isStopping)
                && environment.oneOffs().stream()
                        .filter(instance -> instance.belongsTo(desired.deploymentId()))
                        .noneMatch(this::isStopping);
    }

    /** Whether a node that is in reach has yet to confirm a purge. */
    public boolean isPurging() {
        return environment.instances().stream()
                .anyMatch(instance -> instance.spec().purge() && isStopping(instance));
    }

    private boolean isStopping(Instance instance) {
        return instance.is(Phase.WITHDRAWN) || (instance.is(Phase.RETIRED) && !Timeouts.isOutOfReach(instance, fleet));
    }
}
