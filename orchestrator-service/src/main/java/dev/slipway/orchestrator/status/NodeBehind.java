package dev.slipway.orchestrator.status;

import org.jspecify.annotations.Nullable;

/** @param error null while the node is away or still at work */
public record NodeBehind(String node, @Nullable Failure error) {}
