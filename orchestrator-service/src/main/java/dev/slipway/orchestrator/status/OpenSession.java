package dev.slipway.orchestrator.status;

public record OpenSession(String id, String owner, boolean dirty) {}
