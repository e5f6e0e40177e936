package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.status.Awaiting;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.Transfer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * @param status without its instances
 * @param request null once it has ended
 * @param firstGeneration generations below this one were there before it
 * @param interests the workloads of its plan that follow an artifact
 * @param claims the ports and names that its plan keeps other environments from taking while it is queued
 * @param overtook whether an earlier announcement's deployment was cancelled for it
 */
public record Deployment(
        DeploymentStatus status,
        @Nullable Order request,
        DeploymentPhase phase,
        long firstGeneration,
        List<Interest> interests,
        List<String> claims,
        boolean queueWasFull,
        boolean overtook,
        Feed feed) {

    /** @param fingerprint a digest of the HTTP request */
    public record Order(Change change, @Nullable String fingerprint) {}

    /** @param published a digest of the last snapshot, so that an identical one is not sent */
    public record Feed(
            long events,
            @Nullable String published,
            @Nullable String traceParent) {

        public Feed withEvents(long events) {
            return new Feed(events, published, traceParent);
        }

        public Feed withPublished(@Nullable String published) {
            return new Feed(events, published, traceParent);
        }
    }

    public static Deployment queued(DeploymentStatus.Origin origin, Order order, @Nullable String traceParent) {
        DeploymentStatus status = DeploymentStatus.queued(origin);
        return new Deployment(
                order.change instanceof Change.CopyData copy
                        ? status.withOutcome(status.outcome().withTransfer(copy.transfer()))
                        : status,
                order,
                DeploymentPhase.FORWARD,
                0,
                List.of(),
                List.of(),
                false,
                false,
                new Feed(0, null, traceParent));
    }

    public String id() {
        return status.origin().id();
    }

    public boolean is(DeploymentKind kind) {
        return status.origin().kind() == kind;
    }

    public boolean is(DeploymentState state) {
        return status.timeline().state() == state;
    }

    /** Only until it has ended. */
    public Change change() {
        return requireNonNull(request).change();
    }

    /** Its transfer, until the data is in place or it is being undone. */
    public Optional<Transfer> transferUnderWay() {
        return Optional.ofNullable(status.outcome().transfer())
                .filter(transfer -> !transfer.done() && phase != DeploymentPhase.RESTORING);
    }

    /** Nothing undoes an import or a move once it is done. */
    public boolean hasReplacedData() {
        Transfer transfer = status.outcome().transfer();
        return transfer != null && transfer.done() && transfer.kind() != Transfer.Kind.EXPORT;
    }

    public Deployment asking(Change change) {
        return withRequest(new Order(change, requireNonNull(request).fingerprint()));
    }

    public Deployment waitingAt(int position, boolean locked) {
        return inState(new DeploymentStatus.Timeline(DeploymentState.QUEUED, position, null, null))
                .awaiting(locked ? Awaiting.UNLOCK : null);
    }

    public Deployment awaiting(@Nullable Awaiting awaiting) {
        return withStatus(status.withPassage(status.passage().withAwaiting(awaiting)));
    }

    public Deployment started(long nextGeneration, Instant now) {
        return withFirstGeneration(nextGeneration)
                .inState(new DeploymentStatus.Timeline(DeploymentState.RUNNING, null, now, null));
    }

    public Deployment cancelling() {
        return withPhase(DeploymentPhase.RESTORING)
                .inState(new DeploymentStatus.Timeline(
                        DeploymentState.CANCELLING, null, status.timeline().startedAt(), null));
    }

    public Deployment ended(DeploymentState state, Instant now) {
        return inState(
                new DeploymentStatus.Timeline(state, null, status.timeline().startedAt(), now));
    }

    public Deployment withOutcome(UnaryOperator<DeploymentStatus.Outcome> change) {
        return withStatus(status.withOutcome(change.apply(status.outcome())));
    }

    private Deployment inState(DeploymentStatus.Timeline timeline) {
        return withStatus(status.withTimeline(timeline)).awaiting(null);
    }

    public Deployment withStatus(DeploymentStatus status) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withRequest(@Nullable Order request) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withPhase(DeploymentPhase phase) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    private Deployment withFirstGeneration(long firstGeneration) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withClaims(List<String> claims) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withInterests(List<Interest> interests) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withQueueWasFull(boolean queueWasFull) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withOvertook(boolean overtook) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }

    public Deployment withFeed(Feed feed) {
        return new Deployment(status, request, phase, firstGeneration, interests, claims, queueWasFull, overtook, feed);
    }
}
