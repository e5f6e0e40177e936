package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Where the candidates that lack a node can go. Most passes place nothing, and then this costs nothing. */
final class Placements {

    private final Map<Slot, Placement> found = new HashMap<>();
    private final List<Instance> misplaced = new ArrayList<>();

    Placements(DesiredState desired, List<DesiredReplica> staffed, Environment environment, Fleet fleet) {
        List<Slot> unplaced = staffed.stream()
                .map(DesiredReplica::slot)
                .filter(slot -> slot.needsCandidate()
                        && (slot.candidate() == null || slot.candidate().is(Phase.UNPLACED)))
                .toList();
        boolean preparingDependent = staffed.stream()
                .map(DesiredReplica::slot)
                .anyMatch(slot -> slot.needsCandidate()
                        && slot.candidate() != null
                        && slot.candidate().is(Phase.PREPARE)
                        && !slot.workload().dependsOn().isEmpty());
        if (unplaced.isEmpty() && !preparingDependent) {
            return;
        }
        Set<Slot> ofTheTarget = desired.diff().slots().collect(Collectors.toSet());
        Set<Slot> slots = staffed.stream().map(DesiredReplica::slot).collect(Collectors.toSet());
        Set<Slot> required = desired.replicas().stream()
                .filter(DesiredReplica::isRequired)
                .map(DesiredReplica::slot)
                .collect(Collectors.toSet());
        ReplicaScheduler scheduler = ReplicaScheduler.schedule(
                desired.diff(), required::contains, slots::contains, environment.name(), fleet);
        slots.stream()
                .filter(ofTheTarget::contains)
                .map(Slot::candidate)
                .filter(scheduler.misplaced()::contains)
                .forEach(misplaced::add);
        var standIns = new StandInPlacer(environment, fleet);
        unplaced.forEach(slot ->
                found.put(slot, ofTheTarget.contains(slot) ? scheduler.placementOf(slot) : standIns.place(slot)));
    }

    /** For a slot that needs a candidate and has none on a node. */
    Placement of(Slot slot) {
        return requireNonNull(found.get(slot));
    }

    /** Candidates whose nodes turn out to be unable to use a dependency. */
    List<Instance> misplaced() {
        return misplaced;
    }
}
