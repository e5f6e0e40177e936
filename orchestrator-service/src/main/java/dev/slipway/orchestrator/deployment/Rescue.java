package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.history.Audit;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.routing.Proxies;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.EnvironmentState;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.RollbackOutcome;
import dev.slipway.orchestrator.status.VolumeStatus;
import dev.slipway.orchestrator.volume.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Cancels and deletes where a pass throws. None of this reads a plan or runs the reconciler, since either may be the cause. */
public record Rescue(EnvironmentScope scope, Applier applier, Fleet fleet) {

    private static final String CAUSE =
            "The orchestrator cannot work on this environment. The cause is in slipway.dead-letters.";

    /** What the deployment has started and has not come up is stopped. All else is left as it is. */
    public void cancel(String id, String actor) {
        if (!id.equals(scope.header().deployments().active())) {
            new DeploymentQueue(scope).cancel(id, actor);
            return;
        }
        retire(instance -> instance.wasStartedBy(id) && !instance.isUp());
        var log = new DeploymentLog(scope, id);
        log.updateOutcome(outcome -> outcome.withRollback(RollbackOutcome.INCOMPLETE)
                .withError(Failure.of(ErrorCode.INTERNAL, CAUSE, null)));
        end(
                log,
                DeploymentState.CANCELLED,
                "Cancelled by " + actor + ", and not undone in full",
                instance -> instance.belongsTo(id));
    }

    /** It goes ahead of all others, and stops everything at once. */
    public void delete(Deployment deletion) {
        String by = "the deletion " + deletion.id();
        scope.header().deployments().queue().forEach(id -> cancel(id, by));
        Optional.ofNullable(scope.header().deployments().active()).ifPresent(id -> cancel(id, by));
        var log = DeploymentLog.create(scope, deletion);
        log.tell("Accepted");
        new Audit(scope).note(deletion);
        new DeploymentQueue(scope).start(log);
        Ending.undeploy(scope);
        retire(instance -> true);
        new Proxies(scope, fleet).removeAll();
        log.publish(List.of());
    }

    /** Ends a deletion whose passes throw too, once the nodes that can be reached have confirmed it. Returns whether it has. */
    public boolean finishDeletion() {
        Deployment deletion = scope.running()
                .filter(running -> running.is(DeploymentKind.DELETE)
                        && !scope.header().release().deployed())
                .orElse(null);
        if (deletion == null
                || scope.environment().allInstances().stream()
                        .anyMatch(instance -> !instance.is(Phase.ENDED) && !Timeouts.isOutOfReach(instance, fleet))) {
            return false;
        }
        var log = new DeploymentLog(scope, deletion.id());
        if (deletion.change().purge() && !scope.environment().volumes().all().isEmpty()) {
            log.updateOutcome(outcome -> outcome.withRollback(RollbackOutcome.INCOMPLETE)
                    .withError(Failure.of(ErrorCode.INTERNAL, CAUSE, null)));
            scope.updateRelease(release -> release.withOutcome(EnvironmentState.DELETE_FAILURE));
            end(log, DeploymentState.FAILED, "Failed to delete volumes; all else has stopped", instance -> true);
        } else {
            scope.updateRelease(release -> Ending.deleted(release, scope.now()));
            end(log, DeploymentState.SUCCEEDED, "Deleted", instance -> true);
        }
        return true;
    }

    private void retire(Predicate<Instance> which) {
        applier.apply(scope.environment().allInstances().stream()
                .filter(which.and(Instance::isLive))
                .map(instance -> new Action.Retire(instance.generation()))
                .toList());
    }

    private void end(DeploymentLog log, DeploymentState state, String message, Predicate<Instance> own) {
        Environment environment = scope.environment();
        List<String> unconfirmed = environment.instances().stream()
                .filter(instance -> instance.is(Phase.RETIRED) && own.test(instance))
                .map(Instance::placedNode)
                .distinct()
                .sorted()
                .toList();
        List<VolumeStatus> kept =
                scope.header().release().deployed() ? List.of() : new Inventory(environment, Plan.EMPTY).unused();
        log.updateOutcome(
                outcome -> outcome.withLeftovers(new DeploymentStatus.Leftovers(unconfirmed, List.of(), kept)));
        new DeploymentQueue(scope).end(log, state, message, List.of());
    }
}
