package dev.slipway.orchestrator.status;

/** What a deployment does with an instance: starts it, leaves it alone, removes it, or puts it back after a failure. */
public enum Role {
    UNKNOWN,
    NEW,
    KEPT,
    REMOVED,
    RESTORED
}
