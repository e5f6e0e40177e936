package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.plan.StableAddress;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses that instances on their way out were given, and go on using until they have stopped. */
public final class UpstreamUse {

    /** @param address null for a stable one, which any instance of the workload may be behind */
    private record Upstream(String workload, @Nullable String address) {}

    private final Set<Upstream> usedForNow = new HashSet<>();
    private final Set<Upstream> usedForGood = new HashSet<>();
    private final InstanceDiff diff;
    private final Fleet fleet;

    /** @param staying instances that are not wanted, and that nobody is going to replace or stop either */
    public UpstreamUse(InstanceDiff diff, Predicate<Instance> staying, Fleet fleet) {
        this.diff = diff;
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
        return includesForNow(instance) || offeredBy(instance).anyMatch(usedForGood::contains);
    }

    /** By an instance that is going to stop. */
    public boolean includesForNow(Instance instance) {
        return offeredBy(instance).anyMatch(usedForNow::contains);
    }

    /** Behind a stable address it is missed only if its whole workload goes. */
    private Stream<Upstream> offeredBy(Instance instance) {
        String workload = instance.workload();
        return Stream.concat(
                instance.addresses().values().stream().map(address -> new Upstream(workload, address)),
                diff.group(workload).isEmpty() ? Stream.of(new Upstream(workload, null)) : Stream.empty());
    }

    private void note(Instance instance, Set<Upstream> used) {
        if (instance.occupiesNode() && !Timeouts.isOutOfReach(instance, fleet)) {
            instance.run()
                    .upstreams()
                    .forEach((workload, addresses) -> addresses
                            .values()
                            .forEach(address ->
                                    used.add(new Upstream(workload, StableAddress.isOne(address) ? null : address))));
        }
    }
}
