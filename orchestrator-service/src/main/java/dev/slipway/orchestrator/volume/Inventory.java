package dev.slipway.orchestrator.volume;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.environment.VolumeLocations;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.VolumeStatus;
import dev.slipway.schemas.plan.Volumes;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An environment's volumes as users see them. Dry runs and purges both ask here what a plan has no use for. */
public final class Inventory {

    private final VolumeLocations locations;
    private final Map<VolumeLocation, Workload> users = new HashMap<>();

    public Inventory(Environment environment, Plan plan) {
        this.locations = environment.volumes();
        Set<String> planned = plan.byName().keySet();
        for (Workload workload : plan.workloads()) {
            locations.claimedBy(workload, planned).values().forEach(location -> users.put(location, workload));
        }
    }

    /** @param aimedAt the plan of a running deployment, whose volumes are in use too */
    public List<VolumeStatus> all(Inventory aimedAt) {
        return locations.all().stream()
                .flatMap(location -> describe(
                        location,
                        location.volumes(),
                        unused(location).stream()
                                .filter(aimedAt.unused(location)::contains)
                                .toList()))
                .limit(VolumeStatus.MAX_LISTED)
                .toList();
    }

    /** What the plan has no use for. */
    public List<VolumeStatus> unused() {
        return listUnused((location, volume) -> true);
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
        return Optional.ofNullable(locations.of(workload).get(replica))
                .filter(location -> location.volumes().contains(name))
                .flatMap(location ->
                        describe(location, List.of(name), unused(location)).findFirst());
    }

    List<String> unused(VolumeLocation location) {
        Workload workload = users.get(location);
        List<String> named = workload != null && (workload.everyNode() || location.replica() < workload.replicas())
                ? workload.volumeNames()
                : List.of();
        return location.volumes().stream()
                .filter(volume -> !named.contains(volume))
                .toList();
    }

    /** Which of the unused ones may go. A stack that has to stay may still use the stacks that it depends on. */
    BiPredicate<VolumeLocation, String> mayBePurged(Fleet fleet) {
        Set<String> needed = locations.all().stream()
                .filter(location ->
                        unused(location).contains(Volumes.STACK) && !canBeDeleted(location, Volumes.STACK, fleet))
                .flatMap(location -> location.dependsOn().stream())
                .collect(Collectors.toSet());
        return (location, volume) -> canBeDeleted(location, volume, fleet)
                && !(volume.equals(Volumes.STACK) && needed.contains(location.workload()));
    }

    /** A forgotten node is told nothing, and a node that lacks a volume would confirm a deletion that it has not made. */
    static boolean canBeDeleted(VolumeLocation location, String volume, Fleet fleet) {
        return fleet.find(location.node()).isPresent()
                && !location.findings().missing().contains(volume);
    }

    public static Stream<VolumeStatus> describeUnused(VolumeLocation location, List<String> names) {
        return describe(location, names, names);
    }

    private List<VolumeStatus> listUnused(BiPredicate<VolumeLocation, String> wanted) {
        return locations.all().stream()
                .flatMap(location -> describeUnused(
                        location,
                        unused(location).stream()
                                .filter(volume -> wanted.test(location, volume))
                                .toList()))
                .limit(VolumeStatus.MAX_LISTED)
                .toList();
    }

    private static Stream<VolumeStatus> describe(
            VolumeLocation location, List<String> names, Collection<String> unused) {
        VolumeLocation.Findings findings = location.findings();
        return names.stream()
                .map(name -> new VolumeStatus(
                        location.workload(),
                        location.replica(),
                        name,
                        location.node(),
                        findings.missing().contains(name)
                                ? VolumeStatus.State.MISSING
                                : unused.contains(name) ? VolumeStatus.State.KEPT : VolumeStatus.State.IN_USE,
                        findings.sizes().get(name),
                        name.equals(Volumes.VM_DISK) ? findings.setAsideBytes() : 0));
    }
}
