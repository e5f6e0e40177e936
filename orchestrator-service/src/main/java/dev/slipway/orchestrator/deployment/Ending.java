package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.artifact.FormerBuilds;
import dev.slipway.orchestrator.artifact.Holds;
import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.projection.Condition;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.EnvironmentSnapshots;
import dev.slipway.orchestrator.projection.Rows;
import dev.slipway.orchestrator.reconcile.Housekeeping;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.reconcile.Weights;
import dev.slipway.orchestrator.session.Sessions;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.EnvironmentState;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.NodeBehind;
import dev.slipway.orchestrator.status.RollbackOutcome;
import dev.slipway.orchestrator.status.Transfer;
import dev.slipway.orchestrator.volume.Inventory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The end of a deployment that has run, and all that changes with it. */
record Ending(DeploymentLog log, Step step, Applier applier) {

    /** @param undeletedStack what has been deleted cannot be put back, so the target is in force even if a stack would not go */
    void arrive(Optional<Failure> undeletedStack) {
        EnvironmentScope scope = log.scope();
        Deployment deployment = log.get();
        Transfer transfer = deployment.status().outcome().transfer();
        if (transfer != null) {
            end(DeploymentState.SUCCEEDED, "Finished the " + transfer.describe(), true);
            return;
        }
        boolean deleting = deployment.is(DeploymentKind.DELETE);
        String message = deleting ? delete(scope) : commit(deployment);
        if (undeletedStack.isEmpty()) {
            scope.updateRelease(release ->
                    deleting ? deleted(release, scope.now()) : release.withOutcome(EnvironmentState.DEPLOYED));
            end(DeploymentState.SUCCEEDED, message, true);
        } else {
            log.updateOutcome(
                    outcome -> outcome.withError(undeletedStack.get()).withRollback(RollbackOutcome.INCOMPLETE));
            fail(
                    "Failed to delete a stack; "
                            + (deleting ? "all else has stopped" : "version " + version() + " is in force"),
                    true);
        }
        Set<String> followed = new EnvironmentSnapshots(scope, step.fleet())
                .interests()
                .map(Interest::artifact)
                .collect(Collectors.toSet());
        new Holds(scope).lift(artifact -> !followed.contains(artifact));
        Set<String> remembered = Stream.concat(followed.stream(), new FormerBuilds(scope).artifacts())
                .collect(Collectors.toSet());
        scope.updateBuilds(builds -> builds.onlyOf(remembered));
        new Sessions(scope).environmentMoved();
    }

    void giveUp(RollbackOutcome rollback) {
        log.updateOutcome(outcome -> outcome.withRollback(rollback));
        String aftermath = switch (rollback) {
            case RESTORED -> "; version " + version() + " is back";
            case INCOMPLETE -> "; version " + version() + " could not be put back in full";
            case NOT_NEEDED, UNKNOWN -> "";
        };
        if (log.get().is(DeploymentState.CANCELLING)) {
            end(DeploymentState.CANCELLED, "Cancelled" + aftermath, false);
        } else {
            fail("Failed" + aftermath, false);
        }
    }

    static Header.Release deleted(Header.Release release, Instant now) {
        return release.outcome() == EnvironmentState.DELETED
                ? release
                : release.withOutcome(EnvironmentState.DELETED).withDeletedAt(now);
    }

    /** Takes the version in force out of force, without reading it. */
    static void undeploy(EnvironmentScope scope) {
        scope.updateRelease(release -> release.withDeployed(false));
        scope.work().delete(Tables.TARGETS.key(scope.name()));
        new Sessions(scope).discardIdleOnes();
    }

    private static String delete(EnvironmentScope scope) {
        new FormerBuilds(scope).note(Plan.EMPTY);
        undeploy(scope);
        return "Deleted";
    }

    private String commit(Deployment deployment) {
        EnvironmentScope scope = log.scope();
        Blueprint target = scope.target().orElseThrow();
        new FormerBuilds(scope).note(target.plan());
        boolean changed = new History(scope).commit(deployment, target);
        log.updateOutcome(outcome -> outcome.withVersion(version()));
        if (deployment.change() instanceof Change.Restart restart) {
            applier.apply(step.diff()
                    .slots()
                    .filter(slot -> slot.is(Slot.State.EXCUSED)
                            && slot.workload().name().equals(restart.workloadName()))
                    .flatMap(
                            slot -> slot.others().filter(member -> member.mayServe() && member.isOf(slot.definition())))
                    .flatMap(missed -> Stream.of(
                            new Action.MissRestart(missed.generation()),
                            new Action.Label(missed.generation(), version())))
                    .toList());
        } else if (deployment.is(DeploymentKind.ROLLBACK)) {
            applier.apply(JobRecords.afterSkipping(
                    deployment.status().outcome().jobs().skippedJobs(), step.diff(), scope.environment()));
            new Holds(scope).impose(deployment.id());
        }
        if (deployment.change() instanceof Change.Scale scale) {
            return "Scaled " + scale.workloadName() + " to " + scale.replicas();
        }
        return (changed ? "Deployed version " : "Succeeded, still at version ") + version();
    }

    private void fail(String message, boolean arrived) {
        EnvironmentState outcome =
                log.get().is(DeploymentKind.DELETE) ? EnvironmentState.DELETE_FAILURE : EnvironmentState.DEPLOY_FAILURE;
        if (!log.get().is(DeploymentKind.TRANSFER)) {
            log.scope().updateRelease(release -> release.withOutcome(outcome));
        }
        end(DeploymentState.FAILED, message, arrived);
    }

    /** Says what it leaves behind on nodes, now that the version which it ends with is in force. */
    private void end(DeploymentState state, String message, boolean arrived) {
        EnvironmentScope scope = log.scope();
        Environment environment = scope.environment();
        Plan current = scope.current().scaled();
        Target inForce = Target.of(current);
        var diff = new InstanceDiff(inForce, environment, step.fleet());
        var inventory = new Inventory(environment, scope.current().atItsWidest());
        List<String> pending = arrived
                ? Condition.of(diff, null, step.fleet()).behind().stream()
                        .map(NodeBehind::node)
                        .toList()
                : List.of();
        log.updateOutcome(outcome -> outcome.withLeftovers(new DeploymentStatus.Leftovers(
                        unconfirmedNodes(environment, current), pending, inventory.unused()))
                .withPurgedVolumes(outcome.purgedVolumes().stream()
                        .filter(volume -> inventory
                                .find(volume.workload(), volume.replica(), volume.name())
                                .isEmpty())
                        .toList()));
        new DeploymentQueue(scope)
                .end(
                        log,
                        state,
                        message,
                        new Rows(
                                        inForce,
                                        version(),
                                        step.reconciliation().waits(),
                                        Weights.EVEN,
                                        environment,
                                        step.fleet())
                                .ofDeployment(log.id(), diff, environment));
        applier.apply(Housekeeping.tidy(diff, environment));
    }

    /** Nodes that have not confirmed what this deployment asked of them, or that a deletion leaves anything on. */
    private List<String> unconfirmedNodes(Environment environment, Plan current) {
        return environment.allInstances().stream()
                .filter(instance -> instance.is(Phase.RETIRED)
                        || (instance.isAwaited() && Timeouts.isOutOfReach(instance, step.fleet())))
                .filter(instance ->
                        instance.belongsTo(log.id()) || current.workloads().isEmpty())
                .map(Instance::placedNode)
                .distinct()
                .sorted()
                .toList();
    }

    private long version() {
        return log.scope().header().release().version();
    }
}
