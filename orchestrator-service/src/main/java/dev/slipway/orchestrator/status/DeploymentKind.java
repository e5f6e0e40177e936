package dev.slipway.orchestrator.status;

public enum DeploymentKind {
    UNKNOWN,
    DEPLOY,
    ARTIFACT,
    ROLLBACK,
    RESTART,
    DELETE,
    PROMOTION,
    SCALE,
    TRANSFER
}
