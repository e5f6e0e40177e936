package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.store.StoredHome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out which slots a workload has, and sorts its instances into them. */
final class Layout {

    private Layout() {}

    static List<Slot> of(Workload workload, List<Instance> instances, Roster roster, Fleet fleet) {
        Map<Integer, StoredHome> homes = roster.homes().of(workload.getName());
        return workload.getEveryNode()
                ? onEveryNode(workload, instances, homes, roster, fleet)
                : counted(workload, instances, homes);
    }

    private static List<Slot> counted(Workload workload, List<Instance> instances, Map<Integer, StoredHome> homes) {
        Map<Integer, List<Instance>> byReplica = instances.stream().collect(Collectors.groupingBy(Instance::replica));
        boolean hasVolumes = Plans.hasVolumes(workload);
        List<Slot> slots = new ArrayList<>();
        for (int replica = 0; replica < workload.getReplicas(); replica++) {
            StoredHome home = hasVolumes ? homes.get(replica) : null;
            slots.add(new Slot(
                    replica,
                    home != null ? home.getNode() : workload.getNode(),
                    byReplica.getOrDefault(replica, List.of())));
        }
        return slots;
    }

    /** A node keeps the replica number that its volumes or its instance have. A new one gets the lowest that is free. */
    private static List<Slot> onEveryNode(
            Workload workload, List<Instance> instances, Map<Integer, StoredHome> homes, Roster roster, Fleet fleet) {
        Map<String, List<Instance>> byNode = instances.stream()
                .filter(instance -> instance.node() != null)
                .collect(Collectors.groupingBy(Instance::placedNode));
        Map<String, Integer> numbers = new HashMap<>();
        Set<Integer> taken = new HashSet<>(homes.keySet());
        homes.values().forEach(home -> numbers.putIfAbsent(home.getNode(), home.getReplica()));
        List<Instance> wantedFirst = instances.stream()
                .filter(instance -> instance.node() != null)
                .sorted(Comparator.comparing(instance -> !instance.isLive() && !instance.hasArrived()))
                .toList();
        for (Instance instance : wantedFirst) {
            if (!numbers.containsKey(instance.placedNode()) && taken.add(instance.replica())) {
                numbers.put(instance.placedNode(), instance.replica());
            }
        }

        List<Slot> slots = new ArrayList<>();
        int free = 0;
        for (NodeFacts node : fleet.all()) {
            String id = node.getStatus().getId();
            List<Instance> members = byNode.getOrDefault(id, List.of());
            boolean takesNothingNew = fleet.isDraining(id)
                    && members.stream().noneMatch(member -> member.hasArrived() || member.wasEstablished());
            // A node's types come from trials, which may fail. They decide where to begin, and never end what is there.
            boolean suits = Selector.canRun(workload, node)
                    || members.stream().anyMatch(member -> roster.isInstanceOfType(member, workload));
            if (Selector.selects(workload, node) && suits && !takesNothingNew) {
                Integer number = numbers.get(id);
                if (number == null) {
                    while (taken.contains(free)) {
                        free++;
                    }
                    number = free++;
                }
                slots.add(new Slot(number, id, members));
            }
        }
        slots.sort(Comparator.comparingInt(slot -> slot.replica));
        return slots;
    }
}
