package dev.slipway.gateway.deployment;

import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.stream.Feed;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EventView;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A deployment's events as {@code stage} and its changes as {@code status}. The last thing sent is its end. */
final class EventFeed implements Feed {

    private static final int EVENTS_AT_ONCE = 32;

    private final String id;
    private final Deployments deployments;
    private final Consumer<Subject> wake;
    private final Function<DeploymentStatus, CompletableFuture<DeploymentJson>> show;
    private final JsonMapper json;
    private long sequence;
    private long revision = -1;

    /** That revision, until it has been sent. */
    private @Nullable CompletableFuture<DeploymentJson> unsent;

    EventFeed(
            String id,
            long after,
            Deployments deployments,
            Consumer<Subject> wake,
            Function<DeploymentStatus, CompletableFuture<DeploymentJson>> show,
            JsonMapper json) {
        this.id = id;
        this.sequence = after;
        this.deployments = deployments;
        this.wake = wake;
        this.show = show;
        this.json = json;
    }

    @Override
    public List<Subject> subjects() {
        return List.of(Subject.Kind.DEPLOYMENT.named(id));
    }

    @Override
    public Optional<String> next() {
        // The status is read first: events are stored before it, so none can be missed behind an end.
        return deployments.find(id).map(DeploymentView::getStatus).flatMap(this::next);
    }

    private Optional<String> next(DeploymentStatus status) {
        var text = new StringBuilder();
        List<EventView> events = deployments.eventsAfter(id, sequence, EVENTS_AT_ONCE);
        for (EventView event : events) {
            sequence = event.getSequence();
            text.append("id: ").append(sequence).append('\n').append(frame("stage", EventJson.of(event)));
        }
        if (events.size() < EVENTS_AT_ONCE && status.getRevision() > revision) {
            revision = status.getRevision();
            unsent = show.apply(status);
            if (!unsent.isDone()) {
                var unused = unsent.whenComplete((shown, failure) -> subjects().forEach(wake));
            }
        }
        if (unsent != null && unsent.isDone()) {
            text.append(frame("status", unsent.join()));
            unsent = null;
        }
        return text.isEmpty() && unsent == null && EndStates.contains(status.getState())
                ? Optional.empty()
                : Optional.of(text.toString());
    }

    private String frame(String name, Record data) {
        return "event: " + name + "\ndata: " + json.writeValueAsString(data) + "\n\n";
    }
}
