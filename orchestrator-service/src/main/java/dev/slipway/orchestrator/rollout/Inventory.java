package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.StoredHome;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An environment's volumes as users see them. Dry runs and purges both ask here what a plan has no use for. */
public final class Inventory {

    /** So that two lists fit in a record, whatever the names in them. */
    public static final int MAX_LISTED = 5000;

    private final Homes homes;
    private final Map<String, Workload> workloads;

    public Inventory(Roster roster, Plan plan) {
        this.homes = roster.homes();
        this.workloads = Plans.byName(plan);
    }

    /** @param aimedAt the plan of a running deployment, whose volumes are in use too */
    public List<VolumeStatus> all(Inventory aimedAt) {
        return homes.all().stream()
                .flatMap(home -> describe(
                        home,
                        home.getVolumes(),
                        unused(home).stream()
                                .filter(aimedAt.unused(home)::contains)
                                .toList()))
                .limit(MAX_LISTED)
                .toList();
    }

    /** What the plan has no use for. */
    public List<VolumeStatus> unused() {
        return listUnused((home, volume) -> true);
    }

    /** The part of that which a purge would delete. */
    public List<VolumeStatus> purgeable(Fleet fleet) {
        return listUnused(mayBePurged(fleet));
    }

    /** The rest of it. */
    public List<VolumeStatus> keptByPurge(Fleet fleet) {
        return listUnused(mayBePurged(fleet).negate());
    }

    public Optional<VolumeStatus> find(String workload, int replica, String name) {
        return Optional.ofNullable(homes.of(workload).get(replica))
                .filter(home -> home.getVolumes().contains(name))
                .flatMap(home -> describe(home, List.of(name), unused(home)).findFirst());
    }

    List<String> unused(StoredHome home) {
        Workload workload = workloads.get(home.getWorkload());
        boolean hasSlot = workload != null && (workload.getEveryNode() || home.getReplica() < workload.getReplicas());
        Set<String> named = workload != null && hasSlot ? Volumes.of(workload) : Set.of();
        return home.getVolumes().stream()
                .filter(volume -> !named.contains(volume))
                .toList();
    }

    /** Which of the unused ones may go. A stack that has to stay may still use the stacks that it depends on. */
    BiPredicate<StoredHome, String> mayBePurged(Fleet fleet) {
        Set<String> needed = homes.all().stream()
                .filter(home -> unused(home).contains(Volumes.STACK) && !canBeDeleted(home, Volumes.STACK, fleet))
                .flatMap(home -> home.getDependsOn().stream())
                .collect(Collectors.toSet());
        return (home, volume) -> canBeDeleted(home, volume, fleet)
                && !(volume.equals(Volumes.STACK) && needed.contains(home.getWorkload()));
    }

    /** A forgotten node is told nothing, and a node that lacks a volume would confirm a deletion that it has not made. */
    static boolean canBeDeleted(StoredHome home, String volume, Fleet fleet) {
        return fleet.find(home.getNode()).isPresent() && !home.getMissing().contains(volume);
    }

    private List<VolumeStatus> listUnused(BiPredicate<StoredHome, String> wanted) {
        return homes.all().stream()
                .flatMap(home -> describeUnused(
                        home,
                        unused(home).stream()
                                .filter(volume -> wanted.test(home, volume))
                                .toList()))
                .limit(MAX_LISTED)
                .toList();
    }

    static Stream<VolumeStatus> describeUnused(StoredHome home, List<String> names) {
        return describe(home, names, names);
    }

    private static Stream<VolumeStatus> describe(StoredHome home, List<String> names, Collection<String> unused) {
        return names.stream()
                .map(name -> new VolumeStatus(
                        home.getWorkload(),
                        home.getReplica(),
                        name,
                        home.getNode(),
                        home.getMissing().contains(name)
                                ? VolumeState.MISSING
                                : unused.contains(name) ? VolumeState.KEPT : VolumeState.IN_USE,
                        home.getSizes().get(name),
                        name.equals(Volumes.VM_DISK) ? home.getSetAsideBytes() : 0));
    }
}
