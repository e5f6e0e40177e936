package dev.slipway.orchestrator.status;

public enum Health {
    NONE,
    HEALTHY,
    DEGRADED,
    DOWN,
    UNKNOWN
}
