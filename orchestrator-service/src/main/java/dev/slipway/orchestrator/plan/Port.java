package dev.slipway.orchestrator.plan;

import org.jspecify.annotations.Nullable;

public record Port(
        @Nullable Integer published,
        @Nullable Integer target,
        Protocol protocol,
        @Nullable Front front) {

    public enum Protocol {
        UNKNOWN,
        TCP,
        UDP
    }
}
