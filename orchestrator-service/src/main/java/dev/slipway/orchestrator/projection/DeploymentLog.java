package dev.slipway.orchestrator.projection;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.InstanceStatus;
import dev.slipway.orchestrator.status.Stage;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One deployment's record, with its events and its snapshots. */
public record DeploymentLog(EnvironmentScope scope, String id) {

    /** Beyond this, only events about the deployment as a whole are kept. */
    private static final long MAX_EVENTS = 200_000;

    private static final int MAX_MESSAGE = 2000;

    public record View(DeploymentStatus status, @Nullable String fingerprint, boolean queueWasFull) {}

    /** @param sequence from 1, without gaps */
    public record Event(String deploymentId, long sequence, Instant time, Subject subject, String message) {}

    /** All null in an event about the deployment as a whole. */
    public record Subject(
            @Nullable String workload,
            @Nullable Integer replica,
            @Nullable String node,
            @Nullable Long generation,
            @Nullable Stage stage,
            @Nullable Instant nodeTime) {}

    public static DeploymentLog create(EnvironmentScope scope, Deployment deployment) {
        scope.work().put(Tables.DEPLOYMENTS.key(scope.name(), deployment.id()), deployment);
        return new DeploymentLog(scope, deployment.id());
    }

    public Deployment get() {
        return scope.deployment(id).orElseThrow();
    }

    public void update(UnaryOperator<Deployment> change) {
        create(scope, change.apply(get()));
    }

    public void updateOutcome(UnaryOperator<DeploymentStatus.Outcome> change) {
        update(deployment -> deployment.withOutcome(change));
    }

    /** Adds an event about the deployment as a whole. */
    public void tell(String message) {
        add(new Subject(null, null, null, null, null, null), message);
    }

    public void tell(Report report) {
        if (get().feed().events() < MAX_EVENTS) {
            Report.Sender sender = report.sender();
            String said = report.error() != null ? report.error().message() : report.message();
            add(
                    new Subject(
                            sender.workload(),
                            sender.replica(),
                            sender.node(),
                            sender.generation(),
                            report.stage(),
                            sender.time()),
                    requireNonNullElse(said, Wording.lower(report.stage()).replace('_', ' ')));
        }
    }

    /** Sends a snapshot with the next revision, or its changes, unless it would say nothing new. */
    public void publish(List<InstanceStatus> instances) {
        Deployment deployment = get();
        DeploymentStatus status = deployment
                .status()
                .withPercent(
                        deployment.is(DeploymentState.SUCCEEDED)
                                ? 100
                                : Math.max(deployment.status().percent(), Percent.of(instances)));
        Fitted<DeploymentStatus> fitted = Fitted.of(instances, status.withRevision(0)::withInstances, scope.work());
        var pacing = new Pacing(scope, id);
        boolean news = !fitted.digest().equals(deployment.feed().published());
        long revision = status.revision() + (news ? 1 : 0);
        if (news) {
            create(
                    scope,
                    deployment
                            .withStatus(status.withRevision(revision))
                            .withFeed(deployment.feed().withPublished(fitted.digest())));
        }
        boolean whole = news
                ? pacing.needsWhole(
                        status.timeline().finishedAt() == null,
                        fitted.rows(),
                        () -> status.withRevision(0).withPercent(0),
                        pages -> new Pacing.Changes(id, revision, status.percent(), pages))
                : pacing.isWholeOverdue();
        if (whole) {
            DeploymentStatus snapshot = fitted.snapshot().withRevision(revision);
            scope.send(Message.Kind.DEPLOYMENT_STATUS, id, snapshot);
            scope.send(
                    Message.Kind.DEPLOYMENT,
                    id,
                    new View(snapshot, requireNonNull(deployment.request()).fingerprint(), deployment.queueWasFull()));
        }
    }

    /** Its last event and its last snapshot. */
    public void end(DeploymentState state, String message, List<InstanceStatus> instances) {
        update(deployment -> deployment.ended(state, scope.now()));
        tell(message);
        publish(instances);
        update(deployment ->
                deployment.withRequest(null).withInterests(List.of()).withClaims(List.of()));
    }

    /** Removes its last events, and returns how many. */
    public long eraseEvents(long most) {
        long events = get().feed().events();
        long count = Math.min(most, events);
        LongStream.range(0, count)
                .forEach(erased -> scope.send(Message.Kind.EVENT, id + "/" + (events - erased), null));
        update(deployment -> deployment.withFeed(deployment.feed().withEvents(events - count)));
        return count;
    }

    /** Removes every trace of it, once its events have gone. */
    public void erase() {
        scope.send(Message.Kind.DEPLOYMENT, id, null);
        scope.send(Message.Kind.DEPLOYMENT_STATUS, id, null);
        scope.work().delete(Tables.DEPLOYMENTS.key(scope.name(), id));
    }

    private void add(Subject subject, String message) {
        long sequence = get().feed().events() + 1;
        update(deployment -> deployment.withFeed(deployment.feed().withEvents(sequence)));
        scope.send(
                Message.Kind.EVENT,
                id + "/" + sequence,
                new Event(id, sequence, scope.now(), subject, Wording.shorten(message, MAX_MESSAGE)));
    }
}
