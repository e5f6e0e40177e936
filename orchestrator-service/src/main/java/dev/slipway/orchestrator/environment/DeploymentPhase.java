package dev.slipway.orchestrator.environment;

/** FORWARD leads to either of the others, and each of them to the end. Only a transfer goes on from PURGING. */
public enum DeploymentPhase {
    FORWARD,

    /** Deleting or replacing volumes, which cannot be undone. */
    PURGING,

    /** Putting the version in force back, after a failure or a cancel. */
    RESTORING
}
