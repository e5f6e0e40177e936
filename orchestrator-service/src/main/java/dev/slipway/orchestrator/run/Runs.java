package dev.slipway.orchestrator.run;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.DeploymentPhase;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.plan.WorkloadType;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.OneOffs;
import dev.slipway.orchestrator.reconcile.Reconciliation;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.LastExit;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RunStatus;
import dev.slipway.orchestrator.status.RunStatus.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes runs from their acceptance to their end. Each has one instance at a time, and at most one that is told to run. */
public record Runs(EnvironmentScope scope, Fleet fleet) {

    private static final int MOST_OF_A_WORKLOAD = 10;
    private static final int MOST_STAGES = 50;

    public void accept(RunStatus.Origin origin, List<String> command, @Nullable Duration timeout) throws Refused {
        var run = new Run(RunStatus.queued(origin), command, timeout);
        Definition definition = definitionOf(run);
        var log = new RunLog(scope);
        if (log.active().stream()
                        .filter(other -> other.workload().equals(run.workload()))
                        .count()
                >= MOST_OF_A_WORKLOAD) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "A workload takes " + MOST_OF_A_WORKLOAD + " runs at a time, and " + run.workload()
                            + " has that many.");
        }
        log.save(run);
        new Applier(scope)
                .apply(List.of(new Action.Create(Instance.unplaced(
                                scope.header().nextGeneration(), definition, 0, null, Owner.NOBODY, scope.now())
                        .asOneOffFor(run.id()))));
    }

    /** @param diff against what the environment is on its way to */
    public void advance(InstanceDiff diff, Applier applier) {
        var log = new RunLog(scope);
        for (Run run : log.active()) {
            log.save(run.withStatus(advance(run, diff, applier)));
        }
        Set<String> needed = log.active().stream().map(Run::id).collect(Collectors.toCollection(HashSet::new));
        scope.running().ifPresent(deployment -> needed.add(deployment.id()));
        applier.apply(scope.environment().oneOffs().stream()
                .filter(instance -> instance.is(Phase.ENDED)
                        && !(needed.contains(instance.spec().oneOffFor())
                                && instance.run().completed()))
                .map(instance -> new Action.Drop(instance.generation()))
                .toList());
    }

    private RunStatus advance(Run run, InstanceDiff diff, Applier applier) {
        Instance instance = instanceOf(run).orElse(null);
        if (instance == null) {
            return run.status().is(State.CANCELLING)
                    ? run.status().entering(State.CANCELLED, scope.now())
                    : failed(
                            run.status(),
                            Failure.of(ErrorCode.NODE_LOST, "Its node has been forgotten.", run.workload()));
        }
        RunStatus status = run.status().withAttempt(attemptOf(run.status().attempt(), instance));
        if (instance.run().completed()) {
            return status.withMessage(null).entering(State.SUCCEEDED, scope.now());
        } else if (status.is(State.CANCELLING) || !instance.isLive()) {
            applier.apply(List.of(new Action.Retire(instance.generation())));
            return instance.occupiesNode() && !Timeouts.isOutOfReach(instance, fleet)
                    ? status
                    : status.entering(State.CANCELLED, scope.now());
        }
        Reconciliation step = instance.run().ran()
                ? new Reconciliation(
                        List.of(), Map.of(), OneOffs.faultOf(instance, fleet).orElse(null))
                : prepare(run, instance, diff);
        applier.apply(step.actions());
        if (step.failure() != null) {
            applier.apply(List.of(new Action.Retire(instance.generation())));
            return failed(status, step.failure());
        } else if (step.actions().stream()
                .anyMatch(action -> action instanceof Action.Wait || action instanceof Action.Create)) {
            scope.timers().passBy(scope.now());
        }
        Instance after = instanceOf(run).orElseThrow();
        String said = fleet.isLost(after.node())
                ? "node " + after.node() + " is lost"
                : Optional.ofNullable(after.report()).map(Report::message).orElse(null);
        return status.withAttempt(attemptOf(status.attempt(), after))
                .withMessage(step.waits().getOrDefault(after.generation(), said))
                .entering(after.isAssigned() ? State.RUNNING : State.QUEUED, scope.now());
    }

    private Reconciliation prepare(Run run, Instance instance, InstanceDiff diff) {
        try {
            Definition definition = definitionOf(run);
            return new OneOffs(diff, scope.environment(), fleet, scope.running().isPresent())
                    .advance(
                            instance,
                            new OneOffs.Wanted(definition, whyHeld(run, definition.workload()), run.isScheduled()));
        } catch (Refused refused) {
            return new Reconciliation(
                    List.of(),
                    Map.of(),
                    Failure.of(ErrorCode.CONFLICT, refused.refusal().message(), run.workload()));
        }
    }

    private @Nullable String whyHeld(Run run, Workload workload) {
        Deployment deployment = scope.running().orElse(null);
        boolean usesVolumes = workload.hasVolumes() || !workload.job().mounts().isEmpty();
        if (deployment != null
                && usesVolumes
                && (deployment.is(DeploymentKind.TRANSFER) || deployment.phase() == DeploymentPhase.PURGING)) {
            return "waiting for the deployment " + deployment.id() + " to finish with the volumes";
        }
        return run.isScheduled()
                        && new RunLog(scope)
                                .active().stream()
                                        .anyMatch(other -> other.workload().equals(run.workload())
                                                && other.status().is(State.CANCELLING))
                ? "waiting for the run before it to stop"
                : null;
    }

    private Definition definitionOf(Run run) throws Refused {
        Workload workload = scope.current().plan().byName().get(run.workload());
        if (workload == null) {
            throw new Refused(
                    RefusalKind.NOT_FOUND,
                    "No workload named " + run.workload() + " is deployed in " + scope.name() + ".");
        } else if (workload.type() != WorkloadType.PROCESS && workload.type() != WorkloadType.CONTAINER) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only a process or a container can run a command, and " + workload.name() + " is of the type "
                            + Wording.lower(workload.type()) + ".");
        } else if (!workload.isJob() && run.command().isEmpty()) {
            throw new Refused(RefusalKind.CONFLICT, workload.name() + " is a service, so a run of it needs a command.");
        } else if (workload.isJob() && workload.hasVolumes() && (workload.everyNode() || workload.replicas() > 1)) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Each replica of " + workload.name() + " has volumes of its own. Restart it to run them all.");
        } else if (scope.running()
                .filter(deployment -> deployment.is(DeploymentKind.DELETE))
                .isPresent()) {
            throw new Refused(RefusalKind.CONFLICT, scope.name() + " is being deleted.");
        }
        return Definition.of(workload.forRun(run.command(), run.timeout()));
    }

    private Optional<Instance> instanceOf(Run run) {
        return scope.environment().oneOffs().stream()
                .filter(instance -> run.id().equals(instance.spec().oneOffFor()))
                .reduce((older, newer) -> newer);
    }

    private RunStatus failed(RunStatus status, Failure failure) {
        return status.withError(failure).entering(State.FAILED, scope.now());
    }

    private RunStatus.Attempt attemptOf(RunStatus.Attempt before, Instance instance) {
        Report report = instance.report();
        List<RunStatus.StageTime> stages = new ArrayList<>(before.stages());
        if (report != null && (stages.isEmpty() || stages.get(stages.size() - 1).stage() != report.stage())) {
            stages.add(new RunStatus.StageTime(report.stage(), scope.now()));
        }
        LastExit exit = report == null ? null : report.vitals().lastExit();
        boolean preparing = instance.is(Phase.PREPARE);
        return new RunStatus.Attempt(
                preparing ? Long.valueOf(scope.header().release().version()) : before.version(),
                preparing ? instance.node() : before.node(),
                List.copyOf(stages.subList(Math.max(0, stages.size() - MOST_STAGES), stages.size())),
                report == null ? null : report.progress(),
                instance.restarts(),
                exit == null ? null : exit.shellCode());
    }
}
