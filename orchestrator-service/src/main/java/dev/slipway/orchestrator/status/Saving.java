package dev.slipway.orchestrator.status;

/** What an artifact cost a node that fetched a delta, and what the whole would have. */
public record Saving(long bytes, long wholeBytes) {}
