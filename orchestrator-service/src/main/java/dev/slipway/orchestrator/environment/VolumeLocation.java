package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.fleet.VolumeReport;
import dev.slipway.schemas.plan.Volumes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a replica's volumes are. They outlive its instances, and bring their successors to the same node.
 *
 * @param newVolumes those that no instance is known to have started on, or that have been abandoned. Only these may be made
 * @param dependsOn with a stack: the workloads whose stacks are deleted after it
 * @param formerly the workload that had them before a rename
 * @param renaming whether the node may still keep them under that name
 */
public record VolumeLocation(
        String workload,
        int replica,
        String node,
        List<String> volumes,
        List<String> newVolumes,
        List<String> dependsOn,
        Findings findings,
        @Nullable String formerly,
        boolean renaming) {

    /** What the node has said of them. */
    public record Findings(List<String> missing, Map<String, Long> sizes, long setAsideBytes) {

        Findings without(Collection<String> names) {
            Map<String, Long> left = new TreeMap<>(sizes);
            left.keySet().removeAll(names);
            return new Findings(minus(missing, names), left, names.contains(Volumes.VM_DISK) ? 0 : setAsideBytes);
        }
    }

    static VolumeLocation emptyFor(Instance instance) {
        return new VolumeLocation(
                instance.workload(),
                instance.replica(),
                instance.placedNode(),
                List.of(),
                List.of(),
                List.of(),
                new Findings(List.of(), Map.of(), 0),
                null,
                false);
    }

    /** Those of these that the node may make. */
    List<String> newAmong(List<String> names) {
        return minus(names, withData());
    }

    /** Lets the node make these, whether or not they were there before. */
    VolumeLocation withNew(List<String> names) {
        return new VolumeLocation(
                workload,
                replica,
                node,
                plus(volumes, names),
                plus(newVolumes, names),
                dependsOn,
                findings.without(names),
                formerly,
                renaming);
    }

    VolumeLocation withStarted(List<String> names) {
        return new VolumeLocation(
                workload,
                replica,
                node,
                plus(volumes, names),
                minus(newVolumes, names),
                dependsOn,
                findings,
                formerly,
                false);
    }

    VolumeLocation renamedTo(String name) {
        return new VolumeLocation(name, replica, node, volumes, newVolumes, dependsOn, findings, workload, true);
    }

    VolumeLocation movedTo(String other) {
        return new VolumeLocation(workload, replica, other, volumes, newVolumes, dependsOn, findings, formerly, false);
    }

    /** Those that something is known to have started on. */
    public List<String> withData() {
        return minus(volumes, newVolumes);
    }

    VolumeLocation without(List<String> names) {
        return new VolumeLocation(
                workload,
                replica,
                node,
                minus(volumes, names),
                minus(newVolumes, names),
                dependsOn,
                findings.without(names),
                formerly,
                renaming);
    }

    VolumeLocation with(VolumeReport report) {
        String name = report.name();
        boolean missing = report.missing() && !newVolumes.contains(name);
        Map<String, Long> sizes = new TreeMap<>(findings.sizes);
        long setAside = findings.setAsideBytes;
        // The folder of a stack holds nothing but its name.
        if (report.bytes() != null && !name.equals(Volumes.STACK)) {
            sizes.put(name, report.bytes());
            setAside = name.equals(Volumes.VM_DISK) ? report.setAsideBytes() : setAside;
        }
        return withFindings(new Findings(
                missing ? plus(findings.missing, List.of(name)) : minus(findings.missing, List.of(name)),
                sizes,
                setAside));
    }

    private static List<String> plus(List<String> names, Collection<String> more) {
        return Stream.concat(names.stream(), more.stream()).distinct().sorted().toList();
    }

    private static List<String> minus(List<String> names, Collection<String> unwanted) {
        return names.stream().filter(name -> !unwanted.contains(name)).toList();
    }

    public VolumeLocation withDependsOn(List<String> dependsOn) {
        return new VolumeLocation(
                workload, replica, node, volumes, newVolumes, dependsOn, findings, formerly, renaming);
    }

    private VolumeLocation withFindings(Findings findings) {
        return new VolumeLocation(
                workload, replica, node, volumes, newVolumes, dependsOn, findings, formerly, renaming);
    }
}
