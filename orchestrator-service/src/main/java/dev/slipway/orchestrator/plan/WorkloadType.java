package dev.slipway.orchestrator.plan;

public enum WorkloadType {
    UNKNOWN,
    PROCESS,
    CONTAINER,
    VM,
    HEAT
}
