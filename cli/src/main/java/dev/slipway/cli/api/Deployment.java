package dev.slipway.cli.api;

import java.util.List;
import java.util.Set;

/** A deployment as the gateway last described it. */
public record Deployment(Json json) {

    private static final Set<String> END_STATES = Set.of("SUCCEEDED", "FAILED", "CANCELLED", "SUPERSEDED", "REJECTED");

    public String id() {
        return json.text("id");
    }

    public String environment() {
        return json.text("environment");
    }

    public String kind() {
        return json.text("kind");
    }

    public String state() {
        return json.text("state");
    }

    public boolean hasEnded() {
        return END_STATES.contains(state());
    }

    public List<Instance> instances() {
        return Instance.allOf(json);
    }

    /** Empty unless it waits for something other than its nodes or its turn. */
    public String awaiting() {
        return json.text("awaiting");
    }
}
