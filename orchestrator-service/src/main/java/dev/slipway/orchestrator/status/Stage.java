package dev.slipway.orchestrator.status;

public enum Stage {
    UNKNOWN,
    QUEUED,
    BUILDING,
    DOWNLOADING,
    VERIFYING,
    UNPACKING,
    COPYING_DISK,
    WAITING,
    SETTING_UP_NETWORK,
    STARTING,
    HEALTH_CHECKING,
    RUNNING,
    COMPLETED,
    STOPPING,
    STOPPED,
    FAILED
}
