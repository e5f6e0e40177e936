package dev.slipway.orchestrator.status;

public enum EnvironmentState {
    UNKNOWN,
    NEVER_DEPLOYED,
    DEPLOYING,
    DEPLOYED,
    DEPLOY_FAILURE,
    DELETING,
    DELETE_FAILURE,
    DELETED
}
