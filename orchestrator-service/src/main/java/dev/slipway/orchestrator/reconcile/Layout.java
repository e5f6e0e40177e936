package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out which slots a workload has, and sorts its instances into them. */
public final class Layout {

    /**
     * @param requiredNode the only node that will do, if the plan or a volume names one
     * @param members oldest first
     */
    public record Position(int replica, @Nullable String requiredNode, List<Instance> members) {}

    private Layout() {}

    /** @param planned the names in its plan */
    public static List<Position> of(
            Workload workload, Set<String> planned, List<Instance> instances, Environment environment, Fleet fleet) {
        Map<Integer, VolumeLocation> locations = environment.volumes().claimedBy(workload, planned);
        return workload.everyNode()
                ? onEveryNode(workload, instances, locations, environment, fleet)
                : counted(
                        workload,
                        instances,
                        locations,
                        mountedBy(workload, environment)
                                .map(VolumeLocation::node)
                                .orElse(workload.node()));
    }

    /** Empty until their owner has been started. */
    static Optional<VolumeLocation> mountedBy(Workload workload, Environment environment) {
        return workload.job().mounts().stream()
                .findFirst()
                .flatMap(mount -> environment.volumes().find(mount.workload(), mount.replica()));
    }

    private static List<Position> counted(
            Workload workload,
            List<Instance> instances,
            Map<Integer, VolumeLocation> locations,
            @Nullable String otherwise) {
        Map<Integer, List<Instance>> byReplica = instances.stream().collect(Collectors.groupingBy(Instance::replica));
        boolean hasVolumes = workload.hasVolumes();
        List<Position> slots = new ArrayList<>();
        for (int replica = 0; replica < workload.replicas(); replica++) {
            VolumeLocation location = hasVolumes ? locations.get(replica) : null;
            slots.add(new Position(
                    replica,
                    location != null ? location.node() : otherwise,
                    byReplica.getOrDefault(replica, List.of())));
        }
        return slots;
    }

    /** What it runs of an earlier version stays until it has caught up, whichever workload or type that is. */
    private static boolean isBehind(String node, Environment environment) {
        return environment.instances().stream()
                .anyMatch(instance -> node.equals(instance.node())
                        && instance.isUp()
                        && instance.spec().version() != null);
    }

    /** A node keeps the replica number that its volumes or its instance have. A new one gets the lowest that is free. */
    private static List<Position> onEveryNode(
            Workload workload,
            List<Instance> instances,
            Map<Integer, VolumeLocation> locations,
            Environment environment,
            Fleet fleet) {
        Map<String, List<Instance>> byNode = instances.stream()
                .filter(instance -> instance.node() != null)
                .collect(Collectors.groupingBy(Instance::placedNode));
        Map<String, Integer> numbers = new HashMap<>();
        Set<Integer> taken = new HashSet<>(locations.keySet());
        locations.values().forEach(location -> numbers.putIfAbsent(location.node(), location.replica()));
        List<Instance> wantedFirst = instances.stream()
                .filter(instance -> instance.node() != null)
                .sorted(Comparator.comparing(instance -> !instance.isLive() && !instance.hasArrived()))
                .toList();
        for (Instance instance : wantedFirst) {
            if (!numbers.containsKey(instance.placedNode()) && taken.add(instance.replica())) {
                numbers.put(instance.placedNode(), instance.replica());
            }
        }

        List<Position> slots = new ArrayList<>();
        int free = 0;
        for (Node node : fleet.all()) {
            String id = node.id();
            List<Instance> members = byNode.getOrDefault(id, List.of());
            boolean takesNothingNew = fleet.isDraining(id)
                    && members.stream().noneMatch(member -> member.hasArrived() || member.wasEstablished());
            // A node's types come from trials, which may fail. They decide where to begin, and never end what is there.
            boolean suits = Selector.canRun(workload, node)
                    || members.stream().anyMatch(member -> environment.isOfType(member, workload))
                    || (Selector.couldRunBefore(workload, node) && isBehind(id, environment));
            if (Selector.selects(workload, node) && suits && !takesNothingNew) {
                Integer number = numbers.get(id);
                if (number == null) {
                    while (taken.contains(free)) {
                        free++;
                    }
                    number = free++;
                }
                slots.add(new Position(number, id, members));
            }
        }
        slots.sort(Comparator.comparingInt(Position::replica));
        return slots;
    }
}
