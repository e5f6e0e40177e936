package dev.slipway.orchestrator.environment;

/** FORWARD leads to either of the others, and each of them only to the end. */
public enum DeploymentPhase {
    FORWARD,

    /** Deleting volumes, which cannot be undone. */
    PURGING,

    /** Putting the version in force back, after a failure or a cancel. */
    RESTORING
}
