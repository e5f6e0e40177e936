package dev.slipway.orchestrator.status;

public enum Awaiting {
    UNKNOWN,
    APPROVAL,
    BAKE,
    UNLOCK
}
