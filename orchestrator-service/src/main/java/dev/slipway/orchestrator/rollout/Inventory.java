package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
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

    /** What a purge would delete. */
    public List<VolumeStatus> unused() {
        return homes.all().stream()
                .flatMap(home -> describeUnused(home, unused(home)))
                .limit(MAX_LISTED)
                .toList();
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
