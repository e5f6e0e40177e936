package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import java.util.Optional;

/** What a prepared instance waits at before it may start. */
public record Gate(Kind kind, String reason) {

    public static final Gate PREPARATION = new Gate(Kind.PREPARATION, "waiting until every artifact is in place");
    public static final Gate TURN = new Gate(Kind.TURN, "waiting for its turn");

    public static final Gate CHECKPOINT =
            new Gate(Kind.CHECKPOINT, "waiting until the deployment has passed its checkpoint");

    public enum Kind {
        CHECKPOINT,
        PREPARATION,
        DEPENDENCY,
        TURN
    }

    /** That of a slot whose candidate would lack an address. */
    public static Optional<Gate> ofDependencies(Slot slot) {
        Instance candidate = slot.candidate();
        if (slot.upstreams().awaited() != null) {
            return Optional.of(
                    new Gate(Kind.DEPENDENCY, "waiting for " + slot.upstreams().awaited()));
        }
        // The scheduler has left it there because a dependency is on its way to a node that this one can use.
        return candidate != null && candidate.isAssigned() && slot.upstreams().lackAnAddressFor(candidate.placedNode())
                ? Optional.of(new Gate(Kind.DEPENDENCY, "waiting for an address that its node can use"))
                : Optional.empty();
    }
}
