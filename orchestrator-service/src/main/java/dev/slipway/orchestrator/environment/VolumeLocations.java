package dev.slipway.orchestrator.environment;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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

    /** Those of an instance's volumes that its node may make. */
    public List<String> newVolumesOf(Instance instance) {
        VolumeLocation location = of(instance.workload()).get(instance.replica());
        return location == null
                ? instance.spec().volumes()
                : location.newAmong(instance.spec().volumes());
    }
}
