package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.rollout.Inventory;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.StoredDeployment;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.View;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** One deployment's own record: its state, its events and its snapshots. */
record Deployment(Environment environment, StoredDeployment stored) {

    /** Beyond this, only events about the deployment as a whole are kept. */
    private static final long MAX_EVENTS = 200_000;

    private static final int MAX_MESSAGE = 2000;

    static Deployment create(Environment environment, Request request, DeploymentKind kind) {
        DeploymentStatus status = DeploymentStatus.newBuilder()
                .setId(request.getId())
                .setEnvironment(environment.name())
                .setKind(kind)
                .setActor(request.getActor())
                .setMessage(request.getMessage())
                .setState(DeploymentState.QUEUED)
                .setCreatedAt(request.getCreatedAt())
                .setSessionId(request.getSessionId())
                .build();
        StoredDeployment stored = StoredDeployment.newBuilder()
                .setStatus(status)
                .setTraceParent(request.getTraceParent())
                .setRequest(Request.newBuilder(request).setPlan(null).build())
                .build();
        return new Deployment(
                environment,
                environment.ledger().put(Tables.DEPLOYMENTS.key(environment.name(), request.getId()), stored));
    }

    String id() {
        return status().getId();
    }

    DeploymentStatus status() {
        return stored.getStatus();
    }

    boolean is(DeploymentKind kind) {
        return status().getKind() == kind;
    }

    boolean is(DeploymentState state) {
        return status().getState() == state;
    }

    /** Only until it has ended. */
    Request request() {
        return Objects.requireNonNull(stored.getRequest());
    }

    /** Adds to what it has had nodes delete, and returns whether there was anything to add. */
    boolean notePurged(List<VolumeStatus> volumes) {
        status().setPurgedVolumes(Stream.concat(status().getPurgedVolumes().stream(), volumes.stream())
                .limit(Inventory.MAX_LISTED)
                .toList());
        return !volumes.isEmpty();
    }

    /** Adds an event about the deployment as a whole. */
    void tell(String message) {
        add(EventView.newBuilder().setMessage(Wording.shorten(message, MAX_MESSAGE)));
    }

    void tell(StageEvent event) {
        if (stored.getEvents() >= MAX_EVENTS) {
            return;
        }
        Failure error = event.getError();
        String said = error != null ? error.getMessage() : event.getMessage();
        String stage = event.getStage().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        add(EventView.newBuilder()
                .setWorkload(event.getWorkload())
                .setReplica(event.getReplica())
                .setNode(event.getNode())
                .setGeneration(event.getGeneration())
                .setStage(event.getStage())
                .setMessage(Wording.shorten(Objects.requireNonNullElse(said, stage), MAX_MESSAGE)));
    }

    /** Sends a snapshot with the next revision, unless it would say nothing new. */
    void publish(List<InstanceStatus> instances) {
        DeploymentStatus status = status();
        status.setPercent(is(DeploymentState.SUCCEEDED) ? 100 : Math.max(status.getPercent(), Percent.of(instances)));
        DeploymentStatus snapshot =
                DeploymentStatus.newBuilder(status).setRevision(0).build();
        String digest = Snapshots.fit(snapshot, instances, snapshot::setInstances);
        if (digest.equals(stored.getPublished())) {
            return;
        }
        stored.setPublished(digest);
        status.setRevision(status.getRevision() + 1);
        snapshot.setRevision(status.getRevision());
        environment.outbox().publish(Topics.DEPLOYMENT_STATUS, id(), snapshot);
        environment
                .outbox()
                .show(
                        ViewKey.deployment(environment.name(), id()),
                        View.newBuilder()
                                .setDeployment(new DeploymentView(
                                        snapshot, request().getFingerprint(), stored.getQueueWasFull())));
    }

    /** Its last event and its last snapshot. */
    void end(DeploymentState state, String message, List<InstanceStatus> instances) {
        status().setState(state);
        status().setFinishedAt(environment.now());
        status().setQueuePosition(null);
        tell(message);
        publish(instances);
        stored.setRequest(null);
        stored.setInterests(List.of());
        environment.ledger().delete(Tables.QUEUED_PLANS.key(environment.name(), id()));
    }

    /** Removes its last events, and returns how many. */
    long eraseEvents(long most) {
        long count = Math.min(most, stored.getEvents());
        for (long erased = 0; erased < count; erased++) {
            environment.outbox().erase(ViewKey.event(environment.name(), id(), stored.getEvents() - erased));
        }
        stored.setEvents(stored.getEvents() - count);
        return count;
    }

    /** Removes every trace of it, once its events have gone. */
    void erase() {
        environment.outbox().erase(ViewKey.deployment(environment.name(), id()));
        environment.outbox().publish(Topics.DEPLOYMENT_STATUS, id(), null);
        environment.ledger().delete(Tables.DEPLOYMENTS.key(environment.name(), id()));
    }

    private void add(EventView.Builder event) {
        long sequence = stored.getEvents() + 1;
        stored.setEvents(sequence);
        event.setDeploymentId(id()).setSequence(sequence).setTime(environment.now());
        environment
                .outbox()
                .show(
                        ViewKey.event(environment.name(), id(), sequence),
                        View.newBuilder().setEvent(event.build()));
    }
}
