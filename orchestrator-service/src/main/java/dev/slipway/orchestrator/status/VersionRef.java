package dev.slipway.orchestrator.status;

public record VersionRef(String environment, long version) {}
