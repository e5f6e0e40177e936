package dev.slipway.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.LineStream;
import dev.slipway.cli.api.Route;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Reads a deployment's server-sent events. After a cut it resumes behind the last event that it saw whole. */
final class EventStream implements LineStream {

    private final Display display;
    private final Instant since;
    private final Predicate<Deployment> enough;
    private final Map<String, String> fields = new HashMap<>();
    private Deployment latest;
    private String lastEventId = "";
    private boolean complete;

    /** @param since earlier events are not shown */
    EventStream(Deployment deployment, Display display, Instant since, Predicate<Deployment> enough) {
        this.since = since;
        this.enough = enough;
        this.latest = deployment;
        this.display = display;
    }

    Deployment latest() {
        return latest;
    }

    @Override
    public Route route() {
        return Route.deployment(latest.id()).then("events");
    }

    @Override
    public Map<String, String> headers() {
        return lastEventId.isEmpty()
                ? Map.of("Accept", "text/event-stream")
                : Map.of("Accept", "text/event-stream", "Last-Event-ID", lastEventId);
    }

    @Override
    public void accept(String line) {
        int colon = line.indexOf(':');
        if (line.isEmpty()) {
            Json.tryParse(fields.getOrDefault("data", "").getBytes(UTF_8)).ifPresent(this::dispatch);
            fields.clear();
        } else if (colon > 0) {
            fields.merge(
                    line.substring(0, colon), line.substring(colon + 1).strip(), (first, more) -> first + "\n" + more);
        }
    }

    @Override
    public void broke() {
        fields.clear();
    }

    @Override
    public boolean isComplete() {
        return complete;
    }

    private void dispatch(Json data) {
        lastEventId = fields.getOrDefault("id", lastEventId);
        String kind = fields.getOrDefault("event", "");
        if (kind.equals("stage") && !data.time("time").orElse(since).isBefore(since)) {
            display.event(data);
        } else if (kind.equals("status")
                && data.number("revision") >= latest.json().number("revision")) {
            latest = new Deployment(data);
            display.status(latest);
            complete = enough.test(latest);
        }
    }
}
