package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Pins;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.Course;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An environment's deployments from their acceptance to their turn. One runs at a time, in the order of arrival. */
final class DeploymentQueue {

    private final Environment environment;
    private final StoredEnvironment stored;
    private final Sessions sessions;

    DeploymentQueue(Environment environment) {
        this.environment = environment;
        this.stored = environment.stored();
        this.sessions = new Sessions(environment);
    }

    /** What kind of deployment a request makes, if it makes one. */
    static Optional<DeploymentKind> kindOf(Request request) {
        if (request.getDryRun()) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (request.getKind()) {
                    case DEPLOY, DEPLOY_SESSION -> DeploymentKind.DEPLOY;
                    case ANNOUNCE -> DeploymentKind.ARTIFACT;
                    case ROLLBACK -> DeploymentKind.ROLLBACK;
                    case RESTART -> DeploymentKind.RESTART;
                    case DELETE -> DeploymentKind.DELETE;
                    default -> null;
                });
    }

    void accept(Request request, DeploymentKind kind) {
        Deployment deployment = Deployment.create(environment, request, kind);
        deployment.tell("Accepted");
        try {
            if (kind == DeploymentKind.ARTIFACT) {
                enqueueAnnouncement(deployment);
            } else {
                enqueue(deployment, request.getPlan(), List.of());
            }
        } catch (Refused refused) {
            reject(deployment, refused.refusal());
        }
        if (kind == DeploymentKind.DELETE && request.getAbandon()) {
            // Whoever gives up on lost nodes should not queue behind a deletion that waits for them.
            environment
                    .running()
                    .filter(running -> running.is(DeploymentKind.DELETE))
                    .ifPresent(running -> running.request().setAbandon(true));
        }
    }

    /** Gives a request that could not be decided about its ending. */
    void abandon(Request request, DeploymentKind kind, Refusal refusal) {
        reject(Deployment.create(environment, request, kind), refusal);
    }

    void cancel(String id, String actor) {
        environment.deployment(id).ifPresent(deployment -> {
            if (deployment.is(DeploymentState.QUEUED)) {
                deployment.status().setRollback(RollbackOutcome.NOT_NEEDED);
                end(deployment, DeploymentState.CANCELLED, "Cancelled by " + actor + " before it started", List.of());
            } else if (deployment.is(DeploymentState.RUNNING)
                    && deployment.stored().getCourse() == Course.FORWARD) {
                deployment.status().setState(DeploymentState.CANCELLING);
                deployment.stored().setCourse(Course.RESTORING);
                deployment.tell("Cancelled by " + actor + "; undoing what it has done");
            }
        });
    }

    /** Starts the first queued deployment that can still be carried out, and rejects those before it. */
    Optional<Deployment> startNext(Roster roster, Fleet fleet) {
        while (!stored.getQueue().isEmpty()) {
            Deployment next = environment.deployment(stored.getQueue().get(0)).orElseThrow();
            try {
                start(next, roster, fleet);
                return Optional.of(next);
            } catch (Refused refused) {
                reject(next, refused.refusal());
            }
        }
        return Optional.empty();
    }

    /** Tells those that wait where they stand. */
    void publishPositions() {
        int position = 0;
        for (Deployment queued : environment.queued()) {
            if (!Objects.equals(queued.status().getQueuePosition(), ++position)) {
                queued.status().setQueuePosition(position);
                queued.publish(List.of());
            }
        }
    }

    void end(Deployment deployment, DeploymentState state, String message, List<InstanceStatus> instances) {
        leaveQueue(deployment);
        if (deployment.id().equals(stored.getActive())) {
            stored.setActive(null);
        }
        deployment.end(state, message, instances);
        sessions.deploymentEnded(deployment);
        new History(environment).add(deployment);
    }

    /** @param superseded queued ones whose place it takes, unless it is refused */
    private void enqueue(Deployment deployment, @Nullable Plan plan, List<Deployment> superseded) throws Refused {
        int limit = environment.limits().queuedDeployments();
        if (stored.getQueue().size() - superseded.size() >= limit) {
            deployment.stored().setQueueWasFull(true);
            throw new Refused(
                    RefusalKind.TOO_MANY,
                    "An environment takes " + limit + " queued deployments, and this one has that many.");
        }
        String sessionId = deployment.request().getSessionId();
        if (sessionId != null) {
            deployment.stored().setInterests(Sources.interests(sessions.beginDeploying(sessionId, deployment.id())));
        } else if (plan != null) {
            deployment.stored().setInterests(Sources.interests(plan));
            environment.ledger().put(Tables.QUEUED_PLANS.key(environment.name(), deployment.id()), plan);
        }
        superseded.forEach(
                older -> end(older, DeploymentState.SUPERSEDED, "Superseded by " + deployment.id(), List.of()));
        stored.setQueue(Stream.concat(stored.getQueue().stream(), Stream.of(deployment.id()))
                .toList());
    }

    /** It counts as had only once it is queued, so that one which finds the queue full can be sent again. */
    private void enqueueAnnouncement(Deployment deployment) throws Refused {
        Announcement announcement = Objects.requireNonNull(deployment.request().getAnnouncement());
        var order = new AnnouncementOrder(stored);
        Optional<String> late = order.whyLate(announcement);
        if (late.isPresent()) {
            end(deployment, DeploymentState.SUPERSEDED, late.get(), List.of());
            return;
        }
        List<Deployment> superseded = environment.queued().stream()
                .filter(queued -> {
                    Announcement older = queued.request().getAnnouncement();
                    return older != null && AnnouncedBuilds.supersedes(announcement, older);
                })
                .toList();
        enqueue(deployment, null, superseded);
        order.note(announcement);
    }

    private void start(Deployment deployment, Roster roster, Fleet fleet) throws Refused {
        var queuedPlan = Tables.QUEUED_PLANS.key(environment.name(), deployment.id());
        if (!deployment.is(DeploymentKind.DELETE)) {
            Blueprint target = new Targets(environment)
                    .of(
                            deployment.request(),
                            environment.ledger().read(queuedPlan).orElse(null));
            // A rollback and a restart take a version as it stands, with what was known of its pins.
            if (!deployment.is(DeploymentKind.ROLLBACK) && !deployment.is(DeploymentKind.RESTART)) {
                target.setPlan(
                        Pins.assess(target.getPlan(), environment.current().getPlan(), roster::hasInstanceOf));
            }
            Targets.checkAddresses(deployment.request(), target.getPlan(), roster, fleet);
            environment.ledger().put(Tables.TARGETS.key(environment.name()), target);
            deployment.stored().setInterests(Sources.interests(target.getPlan(), target.getDeclared()));
        }
        environment.ledger().delete(queuedPlan);
        leaveQueue(deployment);
        stored.setActive(deployment.id());
        stored.setLastDeploymentId(deployment.id());
        deployment.stored().setFirstGeneration(stored.getNextGeneration());
        deployment.status().setState(DeploymentState.RUNNING);
        deployment.status().setStartedAt(environment.now());
        deployment.status().setQueuePosition(null);
        deployment.tell("Started");
    }

    private void reject(Deployment deployment, Refusal refusal) {
        ErrorCode code = refusal.getKind() == RefusalKind.INTERNAL ? ErrorCode.INTERNAL : ErrorCode.CONFLICT;
        String workload = refusal.getWorkloads().stream().findFirst().orElse(null);
        deployment.status().setError(new Failure(code, refusal.getMessage(), workload, null, null, null));
        end(deployment, DeploymentState.REJECTED, "Rejected: " + refusal.getMessage(), List.of());
    }

    private void leaveQueue(Deployment deployment) {
        stored.setQueue(stored.getQueue().stream()
                .filter(id -> !id.equals(deployment.id()))
                .toList());
    }
}
