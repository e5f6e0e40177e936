package dev.slipway.orchestrator.reconcile;

/** What the scheduler has found for a slot that needs a node. */
sealed interface Placement {

    /** In words. */
    String reason();

    record On(String node) implements Placement {

        @Override
        public String reason() {
            return "node " + node + " can take it";
        }
    }

    /** No node can take it now. */
    record Waiting(String reason) implements Placement {}

    /** A node could take it, but for an address. */
    record Conflict(AddressConflict conflict) implements Placement {

        @Override
        public String reason() {
            return conflict.message();
        }
    }
}
