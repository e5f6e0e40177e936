package dev.slipway.orchestrator.fleet;

import org.jspecify.annotations.Nullable;

/** Where a node is, as far as that tells which other nodes can use its address. */
public record Whereabouts(
        String host, String machine, @Nullable String site, boolean behindNat) {}
