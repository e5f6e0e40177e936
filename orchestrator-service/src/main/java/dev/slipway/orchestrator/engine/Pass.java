package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.controller.UpkeepController;
import dev.slipway.orchestrator.deployment.Checkpoints;
import dev.slipway.orchestrator.deployment.DeploymentQueue;
import dev.slipway.orchestrator.deployment.RunningDeployment;
import dev.slipway.orchestrator.deployment.Step;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Timers;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.history.DeletedEnvironment;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.EnvironmentSnapshots;
import dev.slipway.orchestrator.reconcile.Briefings;
import dev.slipway.orchestrator.reconcile.Healing;
import dev.slipway.orchestrator.reconcile.Housekeeping;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.reconcile.Weights;
import dev.slipway.orchestrator.routing.Proxies;
import dev.slipway.orchestrator.run.Runs;
import dev.slipway.orchestrator.run.Schedules;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Takes an environment one step on: the running deployment, each queued one that follows if that ends, and else the upkeep of the
 * version in force. It reads every instance, so large environments get one pass for many events.
 */
final class Pass {

    /** Up to this many instances, every event gets a pass of its own. */
    private static final int SMALL = 32;

    private static final Duration PAUSE_FOR_EACH_INSTANCE = Duration.ofNanos(100_000);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(900);
    private static final Duration WAIT_FOR_THE_NEXT = Duration.ofMillis(250);

    private final EnvironmentScope scope;
    private final Fleet fleet;
    private final Applier applier;
    private final DeploymentQueue queue;
    private Target inForce;

    private Pass(EnvironmentScope scope, Fleet fleet) {
        this.scope = scope;
        this.fleet = fleet;
        this.applier = new Applier(scope);
        this.queue = new DeploymentQueue(scope);
        this.inForce = Target.of(scope.current().scaled());
    }

    static void now(EnvironmentScope scope, Fleet fleet) {
        if (scope.exists()) {
            new Pass(scope, fleet).run();
        }
    }

    static void soon(EnvironmentScope scope, Fleet fleet) {
        if (scope.header().schedule().size() <= SMALL) {
            now(scope, fleet);
        } else {
            scope.timers().passBy(earliestNext(scope));
        }
    }

    /** Leaves it to the next report. The timer is for the case that this changes nothing. */
    static void afterTheNext(EnvironmentScope scope) {
        scope.timers()
                .passBy(Collections.max(List.of(earliestNext(scope), scope.now().plus(WAIT_FOR_THE_NEXT))));
    }

    /** The pause grows with what a pass costs, so that a large rollout leaves its thread time for the others. */
    private static Instant earliestNext(EnvironmentScope scope) {
        Header.Schedule schedule = scope.header().schedule();
        long pause = schedule.size() <= SMALL
                ? 0
                : Math.min(PAUSE_FOR_EACH_INSTANCE.multipliedBy(schedule.size()).toMillis(), LONGEST_PAUSE.toMillis());
        return schedule.lastPassAt().plusMillis(pause);
    }

    private void run() {
        scope.timers().movePass(null);
        applier.apply(Housekeeping.before(scope.environment(), fleet));
        applier.apply(Housekeeping.labelOutdated(scope, scope.environment(), inForce));

        Optional<Step> deploying = advanceDeployments();
        Step step = deploying.orElseGet(this::keepUp);
        var healing = new Healing(inForce, scope.environment(), fleet);
        applier.apply(healing.actions());
        healing.nextLook().ifPresent(scope.timers()::passBy);
        new Schedules(scope, fleet).fire(inForce);
        new Runs(scope, fleet).advance(step.diff(), applier);
        new Proxies(scope, fleet).update(step.diff(), inForce);
        var briefings = new Briefings(step.diff(), inForce, scope.environment(), fleet);
        applier.apply(briefings.actions());
        Map<Long, String> waits = new HashMap<>(briefings.notices());
        waits.putAll(step.reconciliation().waits());
        applier.sendAssignments();
        queue.publishPositions();

        Environment environment = scope.environment();
        var snapshots = new EnvironmentSnapshots(scope, fleet);
        snapshots.publish(
                environment,
                inForce,
                deploying.isPresent() ? new InstanceDiff(inForce, environment, fleet) : step.diff(),
                Weights.of(step.diff()),
                waits);
        Watchers.update(scope, watchesWholeFleet(step) ? Set.of(Watchers.ANY_NODE) : environment.nodes());
        schedule(environment, step);
        if (new DeletedEnvironment(scope).canBePruned(environment)) {
            snapshots.erase();
            scope.timers().movePass(null);
            scope.work().delete(Watchers.WATCHED.key(scope.name()));
            scope.update(Header::pruned);
        }
    }

    /** Returns the step of a deployment that is still running afterwards. */
    private Optional<Step> advanceDeployments() {
        for (Optional<DeploymentLog> log = runningOrNext(); log.isPresent(); log = runningOrNext()) {
            Step step = new RunningDeployment(log.get(), inForce, applier, fleet).advance();
            if (scope.header().deployments().active() != null) {
                return Optional.of(step);
            }
            inForce = Target.of(scope.current().scaled());
            applier.apply(Housekeeping.labelOutdated(scope, scope.environment(), inForce));
        }
        return Optional.empty();
    }

    private Optional<DeploymentLog> runningOrNext() {
        return scope.running()
                .map(running -> new DeploymentLog(scope, running.id()))
                .or(() -> {
                    new Polls(scope).announce(inForce);
                    Optional<DeploymentLog> next = queue.startNext(fleet);
                    next.ifPresent(started -> applier.apply(Housekeeping.forgive(scope.environment())));
                    return next;
                });
    }

    private Step keepUp() {
        // A job runs on a node that joins under `replicas: all`, and never to make up for a loss.
        Step step = Step.take(new UpkeepController(inForce.withRuns(Workload::everyNode), null), scope, applier, fleet);
        applier.apply(Housekeeping.tidy(step.diff(), step.environment()));
        return step;
    }

    private void schedule(Environment environment, Step step) {
        Timers timers = scope.timers();
        scope.updateSchedule(
                schedule -> schedule.afterPass(environment.instances().size(), scope.now()));
        Instant earliest = earliestNext(scope);
        UnaryOperator<Instant> paced = due -> due.isBefore(earliest) ? earliest : due;
        Timeouts.nextPass(environment).map(paced).ifPresent(timers::passBy);
        if (step.reconciliation().opensNextStep()) {
            timers.passBy(earliest);
        }
        Stream.of(
                        Timeouts.nextCheck(
                                environment, scope.header().deployments().active(), fleet),
                        Checkpoints.nextCheck(scope))
                .flatMap(Optional::stream)
                .min(Comparator.naturalOrder())
                .map(paced)
                .ifPresentOrElse(timers::checkBy, () -> timers.moveCheck(null));
    }

    /** Whether a change of any node matters, not only of those that it has instances on. */
    private boolean watchesWholeFleet(Step step) {
        return step.diff().groups().stream()
                        .anyMatch(group -> group.workload().everyNode()
                                || group.workload().fronts().values().stream()
                                        .anyMatch(front -> !front.servedOn().isEmpty()))
                || inForce.definitions().stream()
                        .anyMatch(definition -> definition.workload().everyNode())
                || step.environment().instances().stream().anyMatch(instance -> instance.is(Phase.UNPLACED));
    }
}
