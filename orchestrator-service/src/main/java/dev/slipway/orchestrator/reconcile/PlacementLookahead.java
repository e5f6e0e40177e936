package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Coverage;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.placement.PlacementRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dependency is placed before its dependents, so it must know where those can end up. This keeps the nodes that are still
 * possible for each workload, and strikes out those that cannot use any possible node of a dependency, or that no dependent
 * could use. It never strikes out the last, and it does not backtrack: it guides placement and forbids nothing.
 */
final class PlacementLookahead {

    private final Fleet fleet;

    /** Empty if there is nothing to choose, or every node can use every other. */
    private final Map<ExpectedReplicas, Domain> domains = new HashMap<>();

    /** @param workloads each after its dependencies */
    PlacementLookahead(Collection<ExpectedReplicas> workloads, Fleet fleet) {
        this.fleet = fleet;
        List<ExpectedReplicas> connected = workloads.stream()
                .filter(workload -> neighboursOf(workload).findAny().isPresent())
                .toList();
        connected.forEach(ExpectedReplicas::assess);
        if (connected.stream()
                        .flatMap(workload -> workload.unplaced.stream())
                        .allMatch(slot -> slot.requiredNode() != null)
                || fleet.all().stream()
                        .allMatch(node -> NodeAddress.of(node).zones().contains(NetworkZone.EVERYWHERE))) {
            return;
        }
        connected.forEach(workload -> domains.put(workload, new Domain(workload)));
        propagate(connected.stream());
        for (ExpectedReplicas workload : connected) {
            if (domainOf(workload).keepToPreviousNodes()) {
                propagate(neighboursOf(workload));
            }
        }
    }

    /** The dependents that will start and have no address of this workload yet. Replicas that can go anywhere count once. */
    Coverage unservedDependentsOf(ExpectedReplicas workload) {
        var needy = new Coverage();
        if (domains.containsKey(workload)) {
            for (ExpectedReplicas dependent : workload.dependents) {
                Domain domain = domainOf(dependent);
                domain.startingOn.forEach(node -> needy.add(NetworkZone.around(node)));
                if (!domain.options.isEmpty()) {
                    needy.add(domain.aroundOptions);
                }
            }
            needy.serve(domainOf(workload).settledIn);
        }
        return needy;
    }

    /** Every node that a dependent of this workload is or may be on. */
    Coverage clientsOf(ExpectedReplicas workload) {
        var clients = new Coverage();
        if (domains.containsKey(workload)) {
            workload.dependents.stream()
                    .flatMap(dependent ->
                            Stream.of(dependent.keptOn(), domainOf(dependent).startingOn, domainOf(dependent).options))
                    .flatMap(List::stream)
                    .forEach(node -> clients.add(NetworkZone.around(node)));
        }
        return clients;
    }

    /** Called once all its replicas have been scheduled. */
    void settle(ExpectedReplicas workload) {
        if (domains.containsKey(workload)) {
            domainOf(workload).settle(workload.usableIn);
            propagate(workload.dependents.stream());
        }
    }

    /** It ends, since options only ever get fewer. */
    private void propagate(Stream<ExpectedReplicas> from) {
        Set<ExpectedReplicas> queue = from.collect(Collectors.toCollection(LinkedHashSet::new));
        while (!queue.isEmpty()) {
            ExpectedReplicas workload = queue.iterator().next();
            queue.remove(workload);
            if (narrow(workload)) {
                neighboursOf(workload).forEach(queue::add);
            }
        }
    }

    private boolean narrow(ExpectedReplicas workload) {
        Domain domain = domainOf(workload);
        int before = domain.options.size();
        if (before <= 1) {
            return false;
        }
        for (ExpectedReplicas dependency : workload.dependencies) {
            Set<NetworkZone> zones = domainOf(dependency).usableIn;
            if (!zones.contains(NetworkZone.EVERYWHERE)) {
                domain.retain(node -> NetworkZone.isInAny(node, zones));
            }
        }
        Coverage needy = unservedDependentsOf(workload);
        if (needy.unserved() > 0) {
            // A single replica has to serve them all.
            int least = domain.free > 1
                    ? 1
                    : domain.options.stream().mapToInt(needy::gain).max().orElseThrow();
            domain.retain(node -> needy.gain(node) >= least);
        }
        return domain.options.size() < before;
    }

    private Domain domainOf(ExpectedReplicas workload) {
        return Objects.requireNonNull(domains.get(workload));
    }

    private static Stream<ExpectedReplicas> neighboursOf(ExpectedReplicas workload) {
        return Stream.concat(workload.dependencies.stream(), workload.dependents.stream());
    }

    /** Where one workload's replicas are or can go. */
    private final class Domain {

        /** The nodes of the replicas that will start and have no choice. */
        final List<Node> startingOn = new ArrayList<>();

        /** How many have a choice, and among which nodes. */
        int free;

        List<Node> options = List.of();
        Set<NetworkZone> aroundOptions = Set.of();

        /** Where the replicas without a choice can be used, and where any may be. */
        final Set<NetworkZone> settledIn;

        Set<NetworkZone> usableIn = Set.of();

        /** One for each replica with a choice that has been on a node before. */
        private final List<String> previous = new ArrayList<>();

        Domain(ExpectedReplicas workload) {
            settledIn = new HashSet<>(workload.usableIn);
            workload.preparing.forEach(slot -> startingOn.add(workload.nodeOf(slot)));
            Set<String> canStayOn = new HashSet<>();
            for (Slot slot : workload.restarting) {
                String node = workload.nodeOf(slot).id();
                add(slot, node);
                canStayOn.add(node);
            }
            for (Slot slot : workload.unplaced) {
                PlacementRequest request = slot.placementRequest();
                add(slot, request.previous());
                fleet.find(request.previous())
                        .filter(node -> workload.placer.canTake(node, request))
                        .ifPresent(node -> canStayOn.add(node.id()));
            }

            List<Node> available = free == 0
                    ? List.of()
                    : fleet.all().stream()
                            .filter(node -> canStayOn.contains(node.id())
                                    || workload.placer.canTake(node, PlacementRequest.ANYWHERE))
                            .toList();
            // With nowhere to go it stays where it is, also on a node that is away.
            setOptions(
                    available.isEmpty()
                            ? previous.stream()
                                    .flatMap(id -> fleet.find(id).stream())
                                    .toList()
                            : available);
        }

        /** Has the others adapt to replicas that can all stay, and returns whether that has struck anything out. */
        boolean keepToPreviousNodes() {
            int before = options.size();
            Set<String> wanted = Set.copyOf(previous);
            Predicate<Node> isWanted = node -> wanted.contains(node.id());
            if (previous.size() == free && options.stream().filter(isWanted).count() == wanted.size()) {
                retain(isWanted);
            }
            return options.size() < before;
        }

        /** Unless none would be left. */
        void retain(Predicate<Node> test) {
            List<Node> left = options.stream().filter(test).toList();
            if (!left.isEmpty() && left.size() < options.size()) {
                setOptions(left);
            }
        }

        void settle(Set<NetworkZone> zones) {
            settledIn.clear();
            settledIn.addAll(zones);
            setOptions(List.of());
        }

        private void add(Slot slot, @Nullable String previousNode) {
            if (slot.requiredNode() == null) {
                free++;
                Optional.ofNullable(previousNode).ifPresent(previous::add);
            } else {
                fleet.find(slot.requiredNode()).ifPresent(node -> {
                    startingOn.add(node);
                    settledIn.addAll(NodeAddress.of(node).zones());
                });
            }
        }

        private void setOptions(List<Node> nodes) {
            options = nodes;
            aroundOptions = new HashSet<>();
            usableIn = new HashSet<>(settledIn);
            for (Node node : nodes) {
                aroundOptions.addAll(NetworkZone.around(node));
                usableIn.addAll(NodeAddress.of(node).zones());
            }
        }
    }
}
