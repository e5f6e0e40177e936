package dev.slipway.orchestrator.status;

public enum RollbackOutcome {
    UNKNOWN,
    NOT_NEEDED,
    RESTORED,
    INCOMPLETE
}
