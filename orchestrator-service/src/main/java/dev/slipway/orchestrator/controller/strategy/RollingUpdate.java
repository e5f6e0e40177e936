package dev.slipway.orchestrator.controller.strategy;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.Gate;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.reconcile.UpstreamUse;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Replaces {@code update.batch} replicas at a time. A replica that is down anyway needs no turn. */
public record RollingUpdate(UpstreamUse upstreamUse, Fleet fleet) {

    /**
     * The gate of each slot that has one.
     *
     * @param outer what the controller holds a slot at, whatever its turn
     * @param allAtOnce whether all go together, unless the plan has a batch
     */
    public Map<Slot, Gate> gates(Group group, Function<Slot, Optional<Gate>> outer, boolean allAtOnce) {
        int size = group.slots().size();
        // An instance that takes nothing's place yet needs no turn.
        int batch = group.keepsOld()
                ? Integer.MAX_VALUE
                : requireNonNullElse(group.workload().update().batch(), allAtOnce ? size : (size + 3) / 4);
        long turns = batch - group.slots().stream().filter(this::isChangingOver).count();
        Map<Slot, Gate> gates = new HashMap<>();
        for (Slot slot : group.slots()) {
            Optional<Gate> gate = outer.apply(slot).or(() -> Gate.ofDependencies(slot));
            if (gate.isPresent()) {
                gates.put(slot, gate.get());
            } else if (slot.isReady()
                    && slot.members().stream().anyMatch(old -> old.is(Phase.RUN) && isUp(old))
                    && turns-- <= 0) {
                gates.put(slot, Gate.TURN);
            }
        }
        return gates;
    }

    private boolean isUp(Instance instance) {
        return instance.isUp() && !fleet.isLost(instance.node());
    }

    /** From the first step of a replacement until the old instance is gone, or only lingers for its dependents. */
    private boolean isChangingOver(Slot slot) {
        Instance candidate = slot.candidate();
        if (candidate != null
                && !fleet.isLost(candidate.node())
                && (candidate.isRunning()
                        || (slot.isReady()
                                && !slot.isHeld()
                                && slot.members().stream().noneMatch(this::isUp)))) {
            return true;
        }
        return slot.replaced()
                .filter(old -> old.wasEstablished() && old.occupiesNode() && !Timeouts.isOutOfReach(old, fleet))
                .anyMatch(old -> !old.is(Phase.RUN) || (slot.current() != null && !upstreamUse.includes(old)));
    }
}
