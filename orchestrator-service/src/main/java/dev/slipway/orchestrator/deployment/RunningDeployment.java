package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.artifact.Overtaking;
import dev.slipway.orchestrator.controller.FailureBudget;
import dev.slipway.orchestrator.controller.Itinerary;
import dev.slipway.orchestrator.controller.PinDiscovery;
import dev.slipway.orchestrator.controller.RolloutController;
import dev.slipway.orchestrator.controller.TransferController;
import dev.slipway.orchestrator.controller.UndoController;
import dev.slipway.orchestrator.controller.UpkeepController;
import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.DeploymentPhase;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.Rows;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.reconcile.Weights;
import dev.slipway.orchestrator.routing.Proxies;
import dev.slipway.orchestrator.routing.RouteConditions;
import dev.slipway.orchestrator.run.RunLog;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.RollbackOutcome;
import dev.slipway.orchestrator.status.VolumeStatus;
import dev.slipway.orchestrator.volume.Inventory;
import dev.slipway.orchestrator.volume.Purges;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The state machine of the deployment whose turn it is. Each {@link DeploymentPhase} has its controller take one step, and then
 * stays, goes on to a later phase, or ends.
 */
public final class RunningDeployment {

    private final DeploymentLog log;
    private final EnvironmentScope scope;
    private final Applier applier;
    private final Fleet fleet;
    private final Target inForce;

    /** @param inForce the version in force */
    public RunningDeployment(DeploymentLog log, Target inForce, Applier applier, Fleet fleet) {
        this.log = log;
        this.scope = log.scope();
        this.inForce = inForce;
        this.applier = applier;
        this.fleet = fleet;
    }

    /** Returns the last step that it took. */
    public Step advance() {
        applier.apply(
                Purges.noteDependencies(scope.environment(), scope.current().plan()));
        if (log.get().transferUnderWay().isPresent()) {
            return copyData();
        }
        return switch (log.get().phase()) {
            case FORWARD -> goForward();
            case PURGING -> purge();
            case RESTORING -> goBack();
        };
    }

    private Step copyData() {
        Step step = Step.take(
                new TransferController(log.id(), log.get().transferUnderWay().orElseThrow(), inForce),
                scope,
                applier,
                fleet);
        Optional<Failure> failure = new DataCopy(log, applier, fleet).advance();
        if (failure.isPresent()) {
            return fail(failure.get());
        }
        return log.get().transferUnderWay().isPresent() ? stay(step) : goForward();
    }

    private Step goForward() {
        Optional<Deployment> newer = Overtaking.of(log.get(), scope);
        if (newer.isPresent()) {
            new DeploymentLog(scope, newer.get().id()).update(deployment -> deployment.withOvertook(true));
            new DeploymentQueue(scope)
                    .cancel(log.id(), "the newer build of " + newer.get().id());
            return goBack();
        }
        Deployment deployment = log.get();
        Blueprint aimedAt = discoverPins();
        Plan plan = aimedAt.atItsWidest();
        Target target = RolloutController.targetOf(
                deployment.change(),
                aimedAt.scaled(),
                deployment.firstGeneration(),
                deployment.status().outcome().jobs());
        var budget = FailureBudget.of(log.id(), target, inForce);
        spend(budget);
        Environment environment = scope.environment();
        Optional<Itinerary.Leg> leg = new Itinerary(deployment.change(), target, inForce)
                .legAfter(deployment.status().passage().checkpointsPassed(), environment, fleet);
        var controller = RolloutController.of(deployment, target, inForce, leg, budget, fleet);
        Optional<Failure> lapse = controller.lapse(environment);
        lapse.ifPresent(
                cause -> applier.apply(List.of(new Action.Fail(requireNonNull(cause.generation()), cause, null))));
        Optional<Failure> found = lapse.or(() -> controller.impasse(environment, fleet));
        if (found.isPresent()) {
            return fail(found.get());
        }
        Step step = Step.take(controller, scope, applier, fleet);
        applier.apply(Purges.noteDependencies(step.environment(), plan));
        spend(budget);
        found = Optional.ofNullable(step.reconciliation().failure())
                .or(() -> budget.overrun(step.diff()))
                .or(() -> route(step, leg));
        if (found.isPresent()) {
            return fail(found.get());
        } else if (leg.isPresent()
                || !step.isSettled(controller.awaitsLostNodes())
                || !new RouteConditions(scope.environment(), fleet).areConfirmed()
                || awaitsRuns(plan)) {
            return stay(step);
        }
        // Volumes and stacks go last of all, because nothing can put them back.
        if (deployment.change().purge() && begin(purges(plan).ofUnused())) {
            log.update(before -> before.withPhase(DeploymentPhase.PURGING));
            log.tell("Deleting volumes; it is too late to cancel");
            return purge();
        }
        ending(step).arrive(purges(plan).failure());
        return step;
    }

    /** Cancels those that a deletion or a purge takes the ground from under, and returns whether any has yet to stop. */
    private boolean awaitsRuns(Plan plan) {
        Change change = log.get().change();
        Environment environment = scope.environment();
        if (environment.oneOffs().isEmpty() || !(change.purge() || change instanceof Change.Delete)) {
            return false;
        }
        List<VolumeStatus> doomed = new Inventory(environment, plan).purgeable(fleet);
        List<Instance> inTheWay = environment.oneOffs().stream()
                .filter(instance -> change instanceof Change.Delete
                        || doomed.stream()
                                .anyMatch(volume ->
                                        environment.usesVolumes(instance, volume.workload(), volume.replica())))
                .toList();
        inTheWay.forEach(instance -> new RunLog(scope)
                .cancelIfActive(requireNonNull(instance.spec().oneOffFor()), "the deployment " + log.id()));
        boolean waits = inTheWay.stream()
                .anyMatch(instance ->
                        instance.isLive() || (instance.occupiesNode() && !Timeouts.isOutOfReach(instance, fleet)));
        if (inTheWay.stream().anyMatch(Instance::isLive)) {
            scope.timers().passBy(scope.now());
        }
        return waits;
    }

    private void spend(FailureBudget budget) {
        if (!budget.workloads().isEmpty()) {
            applier.apply(
                    budget.actions(scope.environment(), scope.header().release().version()));
        }
    }

    /** Tells the proxies first, since neither a checkpoint nor the end is reached before they have confirmed. */
    private Optional<Failure> route(Step step, Optional<Itinerary.Leg> leg) {
        new Proxies(scope, fleet).update(step.diff(), inForce);
        var checkpoints = new Checkpoints(log);
        if (leg.isEmpty()) {
            checkpoints.leave();
        }
        return new RouteConditions(scope.environment(), fleet)
                .obstacle(step.diff(), inForce)
                .or(() -> leg.flatMap(next -> checkpoints.review(next, step)));
    }

    /** The previous version would find its volumes gone, so what goes wrong with an instance now is left to upkeep. */
    private Step purge() {
        Plan plan = aimedAt().atItsWidest();
        Target target = Target.of(aimedAt().scaled())
                .withRuns(job -> job.everyNode()
                        && !log.get().status().outcome().jobs().skippedJobs().contains(job.name()));
        Step step = Step.take(new UpkeepController(target, log.id()), scope, applier, fleet);
        if (step.isPurging() || begin(purges(plan).ofUnused())) {
            return stay(step);
        }
        ending(step).arrive(purges(plan).failure());
        return step;
    }

    private Step goBack() {
        applier.apply(scope.environment().oneOffs().stream()
                .filter(instance -> instance.belongsTo(log.id()) && instance.isLive())
                .map(instance -> new Action.Retire(instance.generation()))
                .toList());
        var controller = new UndoController(log.id(), inForce);
        Step step = Step.take(controller, scope, applier, fleet);
        Plan plan = scope.current().atItsWidest();
        if (!step.isSettled(false) || begin(purges(plan).ofUnfinishedStacks())) {
            return stay(step);
        }
        ending(step)
                .giveUp(
                        purges(plan).failure().isPresent()
                                ? RollbackOutcome.INCOMPLETE
                                : controller.outcome(step.diff(), step.environment()));
        return step;
    }

    private Step fail(Failure failure) {
        applier.apply(JobRecords.afterFailure(failure, scope.environment()));
        log.update(deployment -> deployment
                .withPhase(DeploymentPhase.RESTORING)
                .awaiting(null)
                .withOutcome(outcome -> outcome.withError(failure)));
        log.tell(failure.workload() + " failed with " + failure.code() + "; undoing what the deployment has done");
        return goBack();
    }

    private Step stay(Step step) {
        log.publish(new Rows(
                        inForce,
                        scope.header().release().version(),
                        step.reconciliation().waits(),
                        Weights.of(step.diff()),
                        scope.environment(),
                        fleet)
                .ofDeployment(log.id(), step.diff(), scope.environment()));
        return step;
    }

    private Blueprint discoverPins() {
        Plan plan = aimedAt().plan();
        if (!looksUp(log.get().change()) || plan.workloads().stream().allMatch(Workload::isConfirmed)) {
            return aimedAt();
        }
        PinDiscovery found = PinDiscovery.of(plan, scope.environment(), log.id());
        applier.apply(found.actions());
        scope.work()
                .put(
                        Tables.TARGETS.key(scope.name()),
                        scope.target().orElseThrow().withPlan(found.plan()));
        return aimedAt();
    }

    /** A workload that was deployed while it was scaled to zero has had no node to look its artifact up, until it is scaled again. */
    private boolean looksUp(Change change) {
        return change instanceof Change.Scale scale
                ? scale.replicas() > 0
                        && requireNonNull(scope.current().plan().byName().get(scale.workloadName()))
                                .unpinnedSource()
                                .isPresent()
                : !change.keepsThePlan();
    }

    /** Returns whether there was anything to delete. A node that is away sends no answer, so a pass follows anyway. */
    private boolean begin(List<Action.Purge> purges) {
        if (purges.isEmpty()) {
            return false;
        }
        applier.apply(purges);
        log.updateOutcome(outcome -> outcome.withPurgedVolumes(Stream.concat(
                        outcome.purgedVolumes().stream(),
                        purges.stream().flatMap(purge -> Inventory.describeUnused(purge.location(), purge.volumes())))
                .limit(VolumeStatus.MAX_LISTED)
                .toList()));
        scope.timers().passBy(scope.now());
        return true;
    }

    private Blueprint aimedAt() {
        return log.get().is(DeploymentKind.DELETE) ? Blueprint.EMPTY : scope.aimedAt();
    }

    private Purges purges(Plan plan) {
        return new Purges(scope.environment(), plan, log.id(), fleet);
    }

    private Ending ending(Step step) {
        return new Ending(log, step, applier);
    }
}
