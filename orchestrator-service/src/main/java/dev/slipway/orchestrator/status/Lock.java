package dev.slipway.orchestrator.status;

import java.time.Instant;

public record Lock(String by, String reason, Instant since) {}
