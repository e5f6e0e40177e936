package dev.slipway.orchestrator.environment;

/** How far an instance has come. It only ever goes back from WITHDRAWN to RUN. */
public enum Phase {
    /** Waits for a node. */
    UNPLACED,
    PREPARE,
    RUN,

    /** Still runs, and gets no traffic. */
    WITHDRAWN,

    /** Waits for its node to confirm that it is gone. */
    RETIRED,
    ENDED
}
