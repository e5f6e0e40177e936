package dev.slipway.cli.api;

import java.time.Instant;
import java.util.Optional;

/**
 * How an instance last ended without being told to.
 *
 * @param cause such as "exited with 7"
 */
public record LastExit(String cause, Optional<Instant> at) {

    static LastExit of(Json json) {
        return new LastExit(causeOf(json), json.time("at"));
    }

    private static String causeOf(Json json) {
        return switch (json.text("reason")) {
            case "OUT_OF_MEMORY" -> "out of memory";
            case "VANISHED" -> "found gone";
            default -> {
                if (json.has("signal")) {
                    yield "killed by " + json.text("signal");
                }
                yield json.has("code") ? "exited with " + json.number("code") : "exited";
            }
        };
    }
}
