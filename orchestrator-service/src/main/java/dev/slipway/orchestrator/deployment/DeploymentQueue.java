package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.artifact.AnnouncedBuilds;
import dev.slipway.orchestrator.artifact.Holds;
import dev.slipway.orchestrator.controller.RolloutController;
import dev.slipway.orchestrator.controller.TransferController;
import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.DeploymentPhase;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.history.Audit;
import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.plan.Pins;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.EnvironmentSnapshots;
import dev.slipway.orchestrator.reconcile.Forecast;
import dev.slipway.orchestrator.session.Sessions;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.orchestrator.status.Refusal;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RollbackJobs;
import dev.slipway.orchestrator.status.RollbackOutcome;
import dev.slipway.orchestrator.status.Transfer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An environment's deployments from their acceptance to their turn. One runs at a time, in the order of arrival. */
public record DeploymentQueue(EnvironmentScope scope) {

    /** @param plan that of a {@link Change.Deploy} or a {@link Change.Promote} */
    public void accept(Deployment deployment, @Nullable Plan plan) {
        var log = DeploymentLog.create(scope, deployment);
        log.tell("Accepted");
        new Audit(scope).note(deployment);
        try {
            if (deployment.change() instanceof Change.Announce announce) {
                enqueueAnnouncement(log, announce.announcement());
            } else {
                new Locks(scope).requireOpen();
                enqueue(log, plan, List.of());
            }
        } catch (Refused refused) {
            reject(log, refused.refusal());
        }
        if (deployment.change() instanceof Change.Delete delete && delete.abandon()) {
            // Whoever gives up on lost nodes should not queue behind a deletion that waits for them.
            scope.running()
                    .filter(running -> running.is(DeploymentKind.DELETE))
                    .ifPresent(running -> logOf(running)
                            .update(before -> before.asking(
                                    new Change.Delete(true, before.change().purge()))));
        }
    }

    public void cancel(String id, String actor) {
        scope.deployment(id).ifPresent(deployment -> {
            DeploymentLog log = logOf(deployment);
            if (deployment.is(DeploymentState.QUEUED)) {
                log.updateOutcome(outcome -> outcome.withRollback(RollbackOutcome.NOT_NEEDED));
                end(log, DeploymentState.CANCELLED, "Cancelled by " + actor + " before it started", List.of());
            } else if (deployment.is(DeploymentState.RUNNING)
                    && deployment.phase() == DeploymentPhase.FORWARD
                    && !deployment.hasReplacedData()) {
                log.update(Deployment::cancelling);
                log.tell("Cancelled by " + actor + "; undoing what it has done");
            }
        });
    }

    /** Starts the first queued deployment that can still be carried out, and rejects those before it. */
    public Optional<DeploymentLog> startNext(Fleet fleet) {
        var locks = new Locks(scope);
        for (Deployment next : scope.queued()) {
            if (next.is(DeploymentKind.ARTIFACT) && locks.find().isPresent()) {
                continue;
            }
            DeploymentLog log = logOf(next);
            try {
                locks.requireOpen();
                aim(log, fleet);
                start(log);
                log.get().transferUnderWay().stream()
                        .flatMap(transfer -> TransferController.runsAwaitedBy(log.id(), transfer, scope.environment()))
                        .forEach(run -> log.tell("Waiting for the run "
                                + run.spec().oneOffFor() + " of " + run.workload() + ", which uses the volumes"));
                return Optional.of(log);
            } catch (Refused refused) {
                reject(log, refused.refusal());
            }
        }
        return Optional.empty();
    }

    /** Tells those that wait where they stand. */
    public void publishPositions() {
        List<Deployment> queued = scope.queued();
        Optional<String> lock = new Locks(scope).whyClosed();
        for (int i = 0; i < queued.size(); i++) {
            int position = i + 1;
            Deployment waiting = queued.get(i)
                    .waitingAt(position, lock.isPresent() && queued.get(i).is(DeploymentKind.ARTIFACT));
            if (!waiting.equals(queued.get(i))) {
                DeploymentLog log = DeploymentLog.create(scope, waiting);
                if (waiting.status().passage().awaiting() != null
                        && queued.get(i).status().passage().awaiting() == null) {
                    log.tell("Held, since " + lock.orElseThrow());
                }
                log.publish(List.of());
            }
        }
    }

    public void reject(DeploymentLog log, Refusal refusal) {
        ErrorCode code = refusal.kind() == RefusalKind.INTERNAL ? ErrorCode.INTERNAL : ErrorCode.CONFLICT;
        log.updateOutcome(outcome -> outcome.withError(Failure.of(
                code,
                refusal.message(),
                refusal.workloads().stream().findFirst().orElse(null))));
        end(log, DeploymentState.REJECTED, "Rejected: " + refusal.message(), List.of());
    }

    void start(DeploymentLog log) {
        scope.work().delete(Tables.QUEUED_PLANS.key(scope.name(), log.id()));
        scope.updateQueue(queue -> queue.starting(log.id()));
        log.update(deployment -> deployment.started(scope.header().nextGeneration(), scope.now()));
        log.tell("Started");
    }

    void end(DeploymentLog log, DeploymentState state, String message, List<InstanceStatus> instances) {
        scope.updateQueue(queue -> queue.minus(log.id()));
        scope.work().delete(Tables.QUEUED_PLANS.key(scope.name(), log.id()));
        log.end(state, message, instances);
        new Sessions(scope).deploymentEnded(log.get());
        var history = new History(scope);
        history.add(log.id());
        history.prune();
    }

    /** @param superseded queued ones whose place it takes, unless it is refused */
    private void enqueue(DeploymentLog log, @Nullable Plan plan, List<Deployment> superseded) throws Refused {
        int limit = scope.limits().queuedDeployments();
        if (scope.header().deployments().queue().size() - superseded.size() >= limit) {
            log.update(deployment -> deployment.withQueueWasFull(true));
            throw new Refused(
                    RefusalKind.TOO_MANY,
                    "An environment takes " + limit + " queued deployments, and this one has that many.");
        }
        Plan written = requireNonNullElse(plan, Plan.EMPTY);
        if (log.get().change() instanceof Change.DeploySession session) {
            written = new Sessions(scope).beginDeploying(session.sessionId(), log.id());
        } else if (plan != null) {
            scope.work().put(Tables.QUEUED_PLANS.key(scope.name(), log.id()), plan);
        }
        List<Interest> interests = Blueprint.asWritten(written).interests();
        List<String> claims =
                written.claims().limit(EnvironmentSnapshots.MOST_QUEUED_CLAIMS).toList();
        log.update(deployment -> deployment
                .withInterests(interests)
                .withClaims(claims)
                .withOvertook(superseded.stream().anyMatch(Deployment::overtook)));
        superseded.forEach(
                older -> end(logOf(older), DeploymentState.SUPERSEDED, "Superseded by " + log.id(), List.of()));
        scope.updateQueue(queue -> queue.plus(log.id()));
    }

    /** It counts as had only once it is queued, so that one which finds the queue full can be sent again. */
    private void enqueueAnnouncement(DeploymentLog log, Announcement announcement) throws Refused {
        Optional<String> late = scope.header().builds().whyLate(announcement);
        if (late.isPresent()) {
            end(log, DeploymentState.SUPERSEDED, late.get(), List.of());
            return;
        }
        enqueue(
                log,
                null,
                scope.queued().stream()
                        .filter(queued -> queued.change() instanceof Change.Announce older
                                && AnnouncedBuilds.supersedes(announcement, older.announcement()))
                        .toList());
        scope.updateBuilds(builds -> builds.having(announcement, log.id()));
    }

    /** Stores what it is to bring about. A deletion or a transfer leaves the last target, which announcements may go by. */
    private void aim(DeploymentLog log, Fleet fleet) throws Refused {
        Change change = log.get().change();
        if (change instanceof Change.Delete) {
            return;
        } else if (change instanceof Change.CopyData copy) {
            Transfer admitted = new TransferAdmission(scope, fleet).admit(copy.transfer());
            log.updateOutcome(outcome -> outcome.withTransfer(admitted));
            return;
        }
        var targets = new Targets(scope);
        Environment environment = scope.environment();
        Blueprint asked = targets.of(
                change,
                scope.work()
                        .get(Tables.QUEUED_PLANS.key(scope.name(), log.id()))
                        .orElse(null));
        // These take a version as it stands, with what was known of its pins. A gateway has checked the right to it.
        Blueprint target = change instanceof Change.Rollback
                        || change instanceof Change.Restart
                        || change instanceof Change.Scale
                        || change instanceof Change.Promote
                ? asked
                : asked.withPlan(Pins.assess(asked.plan(), scope.current().plan(), environment::hasInstanceOf));
        RollbackJobs jobs = targets.jobsOf(change, target.plan(), environment);
        if (target.plan().workloads().stream()
                .anyMatch(workload -> !workload.dependsOn().isEmpty())) {
            new Forecast(RolloutController.targetOf(change, target.scaled(), Long.MAX_VALUE, jobs), environment, fleet)
                    .checkAddresses();
        }
        if (change instanceof Change.Announce announce) {
            new Holds(scope).admit(announce.announcement(), log.id());
        }
        scope.work().put(Tables.TARGETS.key(scope.name()), target);
        log.update(deployment -> deployment
                .withInterests(target.interests())
                .withClaims(List.of())
                .withOutcome(outcome -> outcome.withJobs(jobs)));
    }

    private DeploymentLog logOf(Deployment deployment) {
        return new DeploymentLog(scope, deployment.id());
    }
}
