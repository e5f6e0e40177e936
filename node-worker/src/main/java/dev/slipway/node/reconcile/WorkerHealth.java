package dev.slipway.node.reconcile;

/** What the worker's probes ask. */
public interface WorkerHealth {

    /** False once a thread that it cannot do without has died. Only a restart mends that. */
    boolean isAlive();

    /** Whether it has adopted its workloads and read all its assignments. It stays so while Kafka is away. */
    boolean isReady();
}
