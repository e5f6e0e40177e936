package dev.slipway.cli.watch;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;

/** What a deployment is doing, in words. */
final class Wording {

    private Wording() {}

    static String activity(Deployment deployment) {
        String verb = switch (deployment.kind()) {
            case "DELETE" -> "Destroying";
            case "ROLLBACK" -> "Rolling back";
            case "RESTART" -> "Restarting";
            case "PROMOTION" -> "Promoting to";
            case "SCALE" -> "Scaling";
            case "TRANSFER" -> "Copying data in";
            default -> "Deploying";
        };
        return verb + " " + deployment.environment();
    }

    /** Empty while all goes as planned. */
    static String condition(Deployment deployment) {
        Json json = deployment.json();
        if (!deployment.awaiting().isEmpty()) {
            return Checkpoints.condition(deployment);
        }
        return switch (deployment.state()) {
            case "QUEUED" ->
                json.number("queuePosition") > 0
                        ? "queued, number " + json.number("queuePosition") + " in line"
                        : "queued";
            case "CANCELLING" -> "cancelling";
            case "RUNNING" -> json.has("error") ? json.get("error").text("code") + ", cleaning up" : "";
            default -> "";
        };
    }

    /** Such as {@code web/0 on edge-1}, from an event or an error. Empty if it is about the whole deployment. */
    static String subject(Json json) {
        String instance = json.text("workload") + (json.has("replica") ? "/" + json.number("replica") : "");
        return instance + (instance.isEmpty() || !json.has("node") ? "" : " on ") + json.text("node");
    }
}
