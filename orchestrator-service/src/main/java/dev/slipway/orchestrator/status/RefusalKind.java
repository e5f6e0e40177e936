package dev.slipway.orchestrator.status;

public enum RefusalKind {
    UNKNOWN,
    NOT_FOUND,
    CONFLICT,
    INVALID,
    TOO_LARGE,
    TOO_MANY,
    INTERNAL
}
