package dev.slipway.orchestrator.rollout;

/** What the scheduler has found for a slot that needs a node. */
sealed interface Placement {

    record On(String node) implements Placement {}

    /** No node can take it now. */
    record Waiting(String reason) implements Placement {}

    /** A node could take it, but for an address. */
    record Conflict(AddressConflict conflict) implements Placement {}
}
