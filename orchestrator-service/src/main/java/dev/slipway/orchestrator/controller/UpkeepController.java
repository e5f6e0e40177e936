package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.DesiredReplica.OnFailure;
import dev.slipway.orchestrator.reconcile.DesiredReplica.Terms;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a plan up through drains, lost nodes and nodes that join. A node that was away keeps what works until the new has come
 * up on it, and gets that back if it does not.
 *
 * @param purgingFor the deployment that has reached this plan and is deleting volumes. Null between deployments
 */
public record UpkeepController(Target target, @Nullable String purgingFor) implements Controller {

    @Override
    public DesiredState desire(Environment environment, Fleet fleet) {

        var draft = new Draft(new InstanceDiff(target, environment, fleet), instance -> false, fleet);
        draft.fillEverySlot(
                slot -> new Terms(null, OnFailure.RETRY_LATER, Draft.probationBesideFallback(slot)),
                slot -> Optional.empty(),
                workload -> false);
        draft.fallBackWhereGivenUp(environment);
        Predicate<Instance> spared = purgingFor == null ? draft.neededByNodesBehind() : stray -> false;
        draft.releaseRemoved(spared);
        return draft.finish(purgingFor);
    }
}
