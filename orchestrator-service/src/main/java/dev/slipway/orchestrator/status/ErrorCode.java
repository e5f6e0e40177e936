package dev.slipway.orchestrator.status;

public enum ErrorCode {
    ARTIFACT_NOT_FOUND,
    ARTIFACT_DENIED,
    CHECKSUM_MISMATCH,
    BAD_ARTIFACT,
    STALLED,
    NO_SPACE,
    NO_CAPACITY,
    PORT_IN_USE,
    BUILD_FAILED,
    START_FAILED,
    EXITED,
    UNHEALTHY,
    NODE_LOST,
    CONFLICT,
    INTERNAL,
    VOLUME_MISSING,
    CANARY_FAILED,
    TIMED_OUT
}
