package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Workload;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which node has each replica's volumes. */
public final class VolumeLocations {

    private final List<VolumeLocation> all;
    private final Map<String, Map<Integer, VolumeLocation>> byWorkload = new HashMap<>();

    VolumeLocations(List<VolumeLocation> locations) {
        all = locations.stream()
                .sorted(Comparator.comparing(VolumeLocation::workload).thenComparingInt(VolumeLocation::replica))
                .toList();
        all.forEach(location -> byWorkload
                .computeIfAbsent(location.workload(), name -> new TreeMap<>())
                .put(location.replica(), location));
    }

    /** Sorted by workload and replica. */
    public List<VolumeLocation> all() {
        return all;
    }

    /** By replica. */
    public Map<Integer, VolumeLocation> of(String workload) {
        return Collections.unmodifiableMap(byWorkload.getOrDefault(workload, Map.of()));
    }

    public Optional<VolumeLocation> find(String workload, int replica) {
        return Optional.ofNullable(of(workload).get(replica));
    }

    /**
     * By replica: a workload's own, and where it has none, those that it takes over. That is also how a rollback takes them back.
     *
     * @param planned the names in its plan, which keep what they have
     */
    public Map<Integer, VolumeLocation> claimedBy(Workload workload, Set<String> planned) {
        if (!workload.hasVolumes()) {
            return of(workload.name());
        }
        Map<Integer, VolumeLocation> claimed = new TreeMap<>(of(workload.name()));
        all.stream()
                .filter(location -> !planned.contains(location.workload())
                        && (location.workload().equals(workload.renamedFrom())
                                || workload.name().equals(location.formerly())))
                .forEach(location -> claimed.putIfAbsent(location.replica(), location));
        return claimed;
    }

    @Nullable
    String formerNameFor(Instance instance) {
        return find(instance.workload(), instance.replica())
                .filter(location -> location.renaming() && location.node().equals(instance.node()))
                .map(VolumeLocation::formerly)
                .orElse(null);
    }

    /** Those of an instance's volumes that its node may make. */
    public List<String> newVolumesOf(Instance instance) {
        VolumeLocation location = of(instance.workload()).get(instance.replica());
        return location == null
                ? instance.spec().volumes()
                : location.newAmong(instance.spec().volumes());
    }
}
