package dev.slipway.gateway.request;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.disk.RoomForWork;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.view.Accepted;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.model.Fault;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Lock;
import dev.slipway.schemas.status.LockWording;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.telemetry.LogContext;
import dev.slipway.telemetry.Tracing;
import io.opentelemetry.api.trace.Span;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Publishes requests. A route hands over a draft, which checks and builds the request. A retry is answered before its
 * draft runs, since the first attempt may well have changed what the draft checks.
 */
@Component
public final class Requests {

    private static final Logger log = LoggerFactory.getLogger(Requests.class);

    /** With these, users make room on a disk that is nearly full. */
    private static final Set<RequestKind> MAKING_ROOM = Set.of(
            RequestKind.CANCEL,
            RequestKind.DELETE,
            RequestKind.DISCARD_SESSION,
            RequestKind.CANCEL_RUN,
            RequestKind.CALL);

    /** Hears of each request for a deployment once Kafka has it. It must return at once. */
    public interface Listener {
        void accepted(Request request);
    }

    private final Publisher publisher;
    private final Listener listener;
    private final ViewCopy copy;
    private final Deployments deployments;
    private final Environments environments;
    private final Streams streams;
    private final GatewaySettings settings;
    private final RoomForWork room;
    private final OrchestratorAbsence absence;
    private final Clock clock;

    Requests(
            Publisher publisher,
            Listener listener,
            ViewCopy copy,
            Deployments deployments,
            Environments environments,
            Streams streams,
            GatewaySettings settings,
            RoomForWork room,
            OrchestratorAbsence absence,
            Clock clock) {
        this.room = room;
        this.listener = listener;
        this.absence = absence;
        this.publisher = publisher;
        this.copy = copy;
        this.deployments = deployments;
        this.environments = environments;
        this.streams = streams;
        this.settings = settings;
        this.clock = clock;
    }

    public Submission begin(Caller caller, HttpServletRequest http, byte[] body) {
        return Submission.of(caller, http, body, clock.instant());
    }

    /** Returns the deployment once Kafka has its request. The orchestrator is not waited for. */
    public DeploymentStatus deploy(Submission submission, Supplier<Request.Builder> draft) {
        Optional<DeploymentStatus> earlier = deploymentOf(submission);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        Request request;
        int ahead;
        try {
            request = draft.get().build();
            absence.requireShort();
            requireUnlocked(request);
            ahead = requireRoomInQueue(request.getEnvironment());
        } catch (ApiException refusal) {
            // What it ran into may be its own twin, sent through another gateway a moment ago.
            return deploymentOf(submission).orElseThrow(() -> refusal);
        }
        send(request);
        listener.accepted(request);
        // Of two requests with one ID the first counts, and only the topic knows which that is.
        if (submission.keyed()) {
            copy.await(Subject.Kind.DEPLOYMENT.named(submission.id()), () -> deployments.isKnown(submission.id()));
        }
        return deploymentOf(submission).orElseGet(() -> {
            DeploymentStatus accepted =
                    Accepted.deployment(request).orElseThrow().getStatus();
            accepted.setQueuePosition(ahead + 1);
            return accepted;
        });
    }

    /** The deployment that this submission has already made. Throws if its key was used for something else. */
    public Optional<DeploymentStatus> deploymentOf(Submission submission) {
        return viewOf(submission).map(DeploymentView::getStatus);
    }

    /** The submission itself, or its successor if the orchestrator found the queue full. Every gateway names the same. */
    public Submission latestAttempt(Submission submission) {
        Submission attempt = submission;
        while (viewOf(attempt).filter(DeploymentView::getQueueWasFull).isPresent()) {
            attempt = attempt.part("again");
        }
        return attempt;
    }

    /** Completes with the orchestrator's consent, and fails with its refusal or, if it stays silent, with a 503. */
    public CompletableFuture<Verdict> ask(Submission submission, Supplier<Request.Builder> draft) {
        String id = submission.id();
        if (environments.verdict(id).isEmpty()) {
            streams.requireRoomToWait();
            send(draft.get().build());
        }
        return verdictOn(id).thenApply(verdict -> {
            submission.requireSameAs(verdict.getFingerprint());
            Refusal refusal = verdict.getRefusal();
            if (refusal != null) {
                throw explain(refusal);
            }
            return verdict;
        });
    }

    /** For one that has been sent. Fails with a 503 if the orchestrator stays silent. */
    public CompletableFuture<Verdict> verdictOn(String id) {
        return streams.await(
                        Subject.Kind.VERDICT.named(id),
                        () -> environments.verdict(id).isPresent(),
                        settings.waits().verdict())
                .thenApply(answered -> environments
                        .verdict(id)
                        .orElseThrow(() -> ApiException.outcomeUnknown(id, "The orchestrator has not answered.")));
    }

    /** For a request that gets no answer of its own. */
    public void send(Request request) {
        if (!MAKING_ROOM.contains(request.getKind()) && !request.getDryRun()) {
            room.require();
        }
        Span span = Span.current();
        request.setTraceParent(Tracing.traceParentOf(span));
        span.setAttribute(Tracing.ENVIRONMENT, request.getEnvironment());
        publisher.publish(Topics.REQUESTS, request.getEnvironment(), request, request.getId());
        Accepted.deployment(request).ifPresent(deployment -> {
            span.setAttribute(Tracing.DEPLOYMENT, request.getId());
            new LogContext(request.getId(), request.getEnvironment(), request.getTraceParent())
                    .run(() -> log.info("Accepted a {} request", request.getKind()));
        });
    }

    private Optional<DeploymentView> viewOf(Submission submission) {
        Optional<DeploymentView> found = deployments.find(submission.id());
        found.ifPresent(first -> submission.requireSameAs(first.getFingerprint()));
        return found;
    }

    /** An announcement is held in the queue instead. */
    private void requireUnlocked(Request request) {
        Lock lock = environments
                .find(request.getEnvironment())
                .map(view -> view.getStatus().getLock())
                .orElse(null);
        if (lock != null && request.getKind() != RequestKind.ANNOUNCE) {
            throw ApiException.conflict(
                    LockWording.of(request.getEnvironment(), lock.getBy(), lock.getReason(), lock.getSince()));
        }
    }

    /** Returns how many deployments are queued already. */
    private int requireRoomInQueue(String environment) {
        int limit = settings.limits().queuedDeployments();
        int queued = environments.queuedAheadOf(environment, null);
        if (queued >= limit) {
            throw ApiException.tooMany(
                    Limit.QUEUED_DEPLOYMENTS,
                    "The environment %s has %d queued deployments, and the limit is %d."
                            .formatted(environment, queued, limit));
        }
        return queued;
    }

    private static ApiException explain(Refusal refusal) {
        HttpStatus status = switch (refusal.getKind()) {
            case NOT_FOUND -> HttpStatus.NOT_FOUND;
            case CONFLICT -> HttpStatus.CONFLICT;
            case INVALID -> HttpStatus.UNPROCESSABLE_CONTENT;
            case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
            case TOO_MANY -> HttpStatus.TOO_MANY_REQUESTS;
            case INTERNAL, UNKNOWN -> HttpStatus.INTERNAL_SERVER_ERROR;
        };
        if (status == HttpStatus.TOO_MANY_REQUESTS) {
            // A full queue ends a deployment as REJECTED, so only sessions are refused this way.
            return ApiException.tooMany(Limit.OPEN_SESSIONS, refusal.getMessage());
        }
        List<Fault> faults = refusal.getWorkloads().stream()
                .map(workload -> new Fault("workloads." + workload, null, refusal.getMessage()))
                .toList();
        return new ApiException(status, refusal.getMessage(), faults);
    }
}
