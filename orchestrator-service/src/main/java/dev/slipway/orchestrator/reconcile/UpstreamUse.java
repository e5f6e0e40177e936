package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The addresses that instances on their way out were given, and go on using until they have stopped. */
public final class UpstreamUse {

    private record Upstream(String workload, Map<String, String> addresses) {}

    private final Set<Upstream> used = new HashSet<>();
    private final Fleet fleet;

    /** @param stuck slots whose running instances keep nothing alive, since nobody is going to replace them */
    public UpstreamUse(InstanceDiff diff, Predicate<Slot> stuck, Fleet fleet) {
        this.fleet = fleet;
        diff.strays().forEach(this::note);
        for (Group group : diff.groups()) {
            for (Slot slot : group.slots()) {
                slot.others()
                        .filter(old -> !stuck.test(slot) || !old.is(Phase.RUN))
                        .forEach(this::note);
                if (group.awaited() != null && !group.isGivenUp()) {
                    Stream.of(slot.current(), slot.candidate())
                            .filter(Objects::nonNull)
                            .forEach(this::note);
                }
            }
        }
    }

    public boolean includes(Instance instance) {
        return used.contains(new Upstream(instance.workload(), instance.addresses()));
    }

    private void note(Instance instance) {
        if (instance.occupiesNode() && !Timeouts.isOutOfReach(instance, fleet)) {
            instance.run().upstreams().forEach((workload, addresses) -> used.add(new Upstream(workload, addresses)));
        }
    }
}
