package dev.slipway.orchestrator.fleet;

public enum NodeState {
    UNKNOWN,
    ONLINE,
    DRAINING,
    LOST
}
