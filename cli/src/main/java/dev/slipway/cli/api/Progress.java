package dev.slipway.cli.api;

import java.util.Optional;

/** How far a transfer has come. */
public record Progress(long bytes, Optional<Long> totalBytes, long bytesPerSecond, Optional<Long> etaSeconds) {

    static Progress of(Json json) {
        return new Progress(
                json.number("bytes"),
                optional(json, "totalBytes"),
                json.number("bytesPerSecond"),
                optional(json, "etaSeconds"));
    }

    private static Optional<Long> optional(Json json, String key) {
        return json.has(key) ? Optional.of(json.number(key)) : Optional.empty();
    }
}
