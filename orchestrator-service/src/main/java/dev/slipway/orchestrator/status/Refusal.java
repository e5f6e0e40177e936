package dev.slipway.orchestrator.status;

import java.util.List;

public record Refusal(RefusalKind kind, String message, List<String> workloads) {}
