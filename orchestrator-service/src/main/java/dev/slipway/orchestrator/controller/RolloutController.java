package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.DesiredReplica.OnFailure;
import dev.slipway.orchestrator.reconcile.DesiredReplica.Terms;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.Faults;
import dev.slipway.orchestrator.reconcile.Gate;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Restraint;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.StandIns;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.RollbackJobs;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A deployment on its way forward. Nothing old stops until everything new is prepared, and what is only being removed goes last.
 * Until a replica's turn has come, the version in force is kept up there.
 */
public record RolloutController(
        Deployment deployment, Target target, Target inForce, boolean hasCheckpointAhead, FailureBudget budget)
        implements Controller {
    /** @param leg the way to its next checkpoint, if it has one */
    public static RolloutController of(
            Deployment deployment,
            Target target,
            Target inForce,
            Optional<Itinerary.Leg> leg,
            FailureBudget budget,
            Fleet fleet) {
        return new RolloutController(
                deployment,
                target.withRestraint(leg.map(Itinerary.Leg::restraint).orElse(Restraint.NONE))
                        .withOutdated(target.outdated().or(leftOverAndLeaving(target, inForce, fleet)))
                        .withHeedsRetryTimes(workload -> budget.covers(workload.name())),
                inForce,
                leg.isPresent(),
                budget);
    }

    /** What a change asks of a plan. A deployment tries again what has been given up on. */
    public static Target targetOf(Change change, Plan plan, long firstGeneration, RollbackJobs jobs) {
        Target target = Target.of(plan)
                .withHeedsRetryTimes(workload -> false)
                .withRuns(job -> !change.keepsThePlan() && !jobs.skippedJobs().contains(job.name()));
        return change instanceof Change.Restart restart
                ? target.withOutdated(instance ->
                        instance.workload().equals(restart.workloadName()) && instance.generation() < firstGeneration)
                : target;
    }

    @Override
    public DesiredState desire(Environment environment, Fleet fleet) {
        var draft = new Draft(new InstanceDiff(target, environment, fleet), instance -> false, fleet);
        boolean prepared = draft.diff
                .slots()
                .filter(Slot::isOpen)
                .allMatch(slot -> slot.candidate() != null && slot.candidate().isPrepared());
        draft.fillEverySlot(
                this::termsFor,
                slot -> slot.isHeld()
                        ? Optional.of(Gate.CHECKPOINT)
                        : prepared || !slot.isOpen() || hasBegun(slot)
                                ? Optional.empty()
                                : Optional.of(Gate.PREPARATION),
                workload -> deployment.change().prepare() && workload.everyNode());
        draft.fallBackWhereGivenUp(environment);
        Predicate<Instance> spared = deployment.change().purge()
                ? stray -> false
                : draft.neededByNodesBehind().and(stray -> !stray.wasStartedBy(deployment.id()));
        if (hasCheckpointAhead || draft.diff.slots().anyMatch(Slot::isOpen)) {
            keepUp(draft, new StandIns(draft.diff, environment, fleet));
        } else if (!awaitsLostNodes()
                || environment.instances().stream()
                        .noneMatch(instance -> instance.occupiesNode() && fleet.isLost(instance.node()))) {
            draft.releaseRemoved(spared);
        }
        return draft.finish(deployment.id());
    }

    /** A deletion touches nothing until every node can confirm, so that it does not fail half done. */
    public boolean awaitsLostNodes() {
        return deployment.change() instanceof Change.Delete delete && !delete.abandon();
    }

    /** The exit or the failed check of an instance that it has started, and that already counted. */
    public Optional<Failure> lapse(Environment environment) {
        return environment.instances().stream()
                .filter(instance ->
                        instance.wasStartedBy(deployment.id()) && instance.is(Phase.RUN) && instance.hasArrived())
                .flatMap(instance -> Stream.ofNullable(instance.run().lapse()))
                .findFirst();
    }

    /** Why it cannot go on although no instance has failed. */
    public Optional<Failure> impasse(Environment environment, Fleet fleet) {
        boolean anyToLookUp = target.definitions().stream()
                .anyMatch(definition -> definition.workload().everyNode()
                        && definition.workload().unpinnedSource().isPresent());
        return (anyToLookUp ? new InstanceDiff(target, environment, fleet).groups().stream() : Stream.<Group>empty())
                .flatMap(group -> nobodyToLookUp(group).stream())
                .findFirst()
                .or(() -> awaitsLostNodes() ? unconfirmedDeletion(environment, fleet) : Optional.empty());
    }

    /** What an earlier version has left on a node that is going fills no slot, or moving it would pass for a repair, which nothing holds. */
    private static Predicate<Instance> leftOverAndLeaving(Target target, Target inForce, Fleet fleet) {
        return instance -> instance.spec().version() != null
                && (fleet.isTimedOut(instance.node()) || fleet.isDraining(instance.node()))
                && inForce.definitions().stream().noneMatch(instance::isOf)
                && target.definitions().stream()
                        .anyMatch(definition -> instance.isOf(definition)
                                && definition.workload().isMovable());
    }

    private Terms termsFor(Slot slot) {
        if (!slot.isOpen()) {
            return Terms.REPAIR;
        }
        boolean replaces = slot.predecessor() != null && !slot.workload().isJob();
        return new Terms(
                new Owner(deployment.id(), Role.NEW),
                budget.covers(slot.workload().name()) ? OnFailure.SPEND_BUDGET : OnFailure.FAIL_DEPLOYMENT,
                replaces ? slot.workload().update().settle() : Duration.ZERO);
    }

    /** Its old instance has made way, so waiting would only keep the replica down. */
    private boolean hasBegun(Slot slot) {
        return slot.predecessor() != null && slot.predecessor().wasStoppedBy(deployment.id());
    }

    private void keepUp(Draft draft, StandIns standIns) {
        for (Definition definition : inForce.definitions()) {
            Workload workload = definition.workload();
            if (workload.isMovable() && !workload.isJob()) {
                standIns.repair(definition, deployment.id()).forEach((replica, repair) -> {
                    draft.release(repair.replaced().stream());
                    Optional<Slot> slot = draft.diff
                            .group(workload.name())
                            .flatMap(group -> group.slots().stream()
                                    .filter(each -> each.replica() == replica)
                                    .findFirst());
                    Optional.ofNullable(repair.slot()).ifPresent(standIn -> standInFor(slot, standIn, draft));
                });
            }
        }
    }

    /** Only while the deployment's own instance cannot start. One that could not start either must stay the deployment's, to be placed anew. */
    private static void standInFor(Optional<Slot> found, Slot standIn, Draft draft) {
        Slot slot = found.orElse(null);
        if (slot == null) {
            draft.addStandIn(standIn);
        } else if (slot.definition().fingerprint().equals(standIn.definition().fingerprint())) {
            if (draft.gateOf(slot) != null
                    && Gate.ofDependencies(standIn).isEmpty()
                    && slot.workload().isMovable()
                    && slot.workload().nodeLabels().equals(standIn.workload().nodeLabels())) {
                draft.replaceWithStandIn(slot, standIn);
            }
        } else if (slot.isOpen() && (!slot.isReady() || draft.gateOf(slot) != null)) {
            draft.addStandIn(standIn);
        }
    }

    private static Optional<Failure> nobodyToLookUp(Group group) {
        Workload workload = group.workload();
        return workload.unpinnedSource()
                .filter(source -> workload.everyNode() && !group.has(Slot.State.OPEN))
                .map(source -> Failure.of(
                        group.slots().isEmpty() ? ErrorCode.NO_CAPACITY : ErrorCode.NODE_LOST,
                        "Expected a node to look its artifact up, and none that matches is online."
                                + (source.isStale()
                                        ? " Its source has changed and its pin has not."
                                        : " Give the artifact a sha256."),
                        workload.name()));
    }

    private static Optional<Failure> unconfirmedDeletion(Environment environment, Fleet fleet) {
        return environment.instances().stream()
                .filter(instance -> instance.occupiesNode()
                        && (fleet.isTimedOut(instance.node()) || Timeouts.isUnanswered(instance)))
                .findFirst()
                .map(instance -> fleet.isTimedOut(instance.node())
                        ? Faults.lost(instance, " Delete with abandon to go on without it.")
                        : Faults.unanswered(instance));
    }
}
