package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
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

    private final Set<Upstream> usedForNow = new HashSet<>();
    private final Set<Upstream> usedForGood = new HashSet<>();
    private final Fleet fleet;

    /** @param staying instances that are not wanted, and that nobody is going to replace or stop either */
    public UpstreamUse(InstanceDiff diff, Predicate<Instance> staying, Fleet fleet) {
        this.fleet = fleet;
        Stream.concat(diff.strays().stream(), diff.slots().flatMap(Slot::others))
                .forEach(old -> note(old, staying.test(old) ? usedForGood : usedForNow));
        diff.groups().stream()
                .filter(group -> group.awaited() != null && !group.isGivenUp())
                .flatMap(group -> group.slots().stream())
                .flatMap(slot -> Stream.of(slot.current(), slot.candidate()))
                .filter(Objects::nonNull)
                .forEach(waiting -> note(waiting, usedForNow));
    }

    public boolean includes(Instance instance) {
        return includesForNow(instance)
                || usedForGood.contains(new Upstream(instance.workload(), instance.addresses()));
    }

    /** By an instance that is going to stop. */
    public boolean includesForNow(Instance instance) {
        return usedForNow.contains(new Upstream(instance.workload(), instance.addresses()));
    }

    private void note(Instance instance, Set<Upstream> used) {
        if (instance.occupiesNode() && !Timeouts.isOutOfReach(instance, fleet)) {
            instance.run().upstreams().forEach((workload, addresses) -> used.add(new Upstream(workload, addresses)));
        }
    }
}
