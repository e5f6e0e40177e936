package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a deployment would run into, by the placement that it would make now. A source without a digest counts as new content. */
public final class Forecast {

    private static final int MAX_WARNINGS = 20;

    private final InstanceDiff diff;
    private final Fleet fleet;
    private final ReplicaScheduler scheduler;

    public Forecast(Target target, Environment environment, Fleet fleet) {
        this.fleet = fleet;
        this.diff = new InstanceDiff(target, environment, fleet);
        this.scheduler = ReplicaScheduler.schedule(
                diff, Slot::isOpen, slot -> slot.candidate() != null, environment.name(), fleet);
    }

    /** Refuses a plan under which an instance would have to be given an address that its node cannot use. */
    public void checkAddresses() throws Refused {
        AddressConflict conflict = scheduler.firstConflict().orElse(null);
        if (conflict != null) {
            throw new Refused(RefusalKind.CONFLICT, conflict.message(), List.of(conflict.workload()));
        }
    }

    /** Refuses a plan that keeps a replica from its volumes. */
    public void checkVolumes() throws Refused {
        for (Slot slot : diff.slots().filter(Slot::isOpen).toList()) {
            Optional<String> conflict = Faults.volumeConflict(slot, fleet);
            if (conflict.isPresent()) {
                throw new Refused(
                        RefusalKind.CONFLICT,
                        conflict.get(),
                        List.of(slot.workload().name()));
            }
        }
    }

    /** Why this replica could not be started now, on the node that it is tied to. */
    public Optional<String> obstacleTo(String workload, int replica) {
        return scheduler
                .firstConflict()
                .map(AddressConflict::message)
                .or(() -> diff.group(workload).stream()
                        .flatMap(group -> group.slots().stream())
                        .filter(slot -> slot.replica() == replica && slot.isOpen() && slot.candidate() == null)
                        .map(scheduler::placementOf)
                        .filter(placement -> !(placement instanceof Placement.On))
                        .map(Placement::reason)
                        .findFirst());
    }

    /** What it would wait for or go without. */
    public List<String> warnings() {
        Stream<String> unconfirmed = Stream.concat(
                        diff.strays().stream(),
                        diff.slots().filter(Slot::isOpen).flatMap(Slot::others))
                .filter(instance -> instance.isRunning() && fleet.isLost(instance.node()))
                .map(instance -> "Node %s is lost, and stops its instance of %s only when it is back."
                        .formatted(instance.node(), instance.workload()));
        return Stream.concat(diff.slots().flatMap(slot -> warningFor(slot).stream()), unconfirmed)
                .distinct()
                .limit(MAX_WARNINGS)
                .toList();
    }

    /** The same for a deletion that waits for lost nodes. */
    public List<String> warningsForADeletion() {
        return diff.strays().stream()
                .filter(instance -> instance.occupiesNode() && fleet.isLost(instance.node()))
                .map(instance ->
                        "Node %s is lost. The deletion waits for it until the node timeout, unless it is abandoned."
                                .formatted(instance.node()))
                .distinct()
                .limit(MAX_WARNINGS)
                .toList();
    }

    private Optional<String> warningFor(Slot slot) {
        String name = slot.workload().name();
        if (fleet.isLost(slot.requiredNode())
                && slot.is(Slot.State.EXCUSED)
                && slot.workload().everyNode()) {
            return Optional.of("Node %s is lost. It gets %s when it is back, and the deployment does not wait for that."
                    .formatted(slot.requiredNode(), name));
        } else if (fleet.isLost(slot.requiredNode()) && slot.isOpen()) {
            return Optional.of(
                    "Node %s is lost, and %s can run nowhere else. The deployment fails unless it is back within the node timeout."
                            .formatted(slot.requiredNode(), name));
        }
        boolean unplaced =
                slot.isOpen() && (slot.candidate() == null || slot.candidate().is(Phase.UNPLACED));
        return unplaced && scheduler.placementOf(slot) instanceof Placement.Waiting waiting
                ? Optional.of("No node can take %s now: %s.".formatted(name, waiting.reason()))
                : Optional.empty();
    }
}
