package dev.slipway.orchestrator.environment;

import java.time.Instant;

/**
 * Without its value, which is only in its view, so that no changelog has it.
 *
 * @param removed kept only for its version, from which the name goes on counting
 */
public record Secret(String name, long version, boolean removed, Instant updatedAt, String updatedBy) {

    public Secret withRemoved(boolean removed) {
        return new Secret(name, version, removed, updatedAt, updatedBy);
    }
}
