package dev.slipway.orchestrator.state;

/** An entry of an index. */
public record Name(String name) {}
