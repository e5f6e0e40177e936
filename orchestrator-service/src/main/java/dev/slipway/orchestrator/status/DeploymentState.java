package dev.slipway.orchestrator.status;

public enum DeploymentState {
    UNKNOWN,
    QUEUED,
    RUNNING,
    CANCELLING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    SUPERSEDED,
    REJECTED;

    public boolean isEnd() {
        return this != UNKNOWN && this != QUEUED && this != RUNNING && this != CANCELLING;
    }
}
