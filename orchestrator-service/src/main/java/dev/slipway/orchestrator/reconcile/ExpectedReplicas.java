package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Connectivity;
import dev.slipway.orchestrator.placement.Coverage;
import dev.slipway.orchestrator.placement.Load;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.placement.Placer;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.schemas.plan.StableAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One workload as the scheduler sees it: which replicas are still to start, and which addresses it is going to have. */
final class ExpectedReplicas {

    final Group group;

    /** Only those that have addresses to give. */
    final List<ExpectedReplicas> dependencies;

    final List<ExpectedReplicas> dependents = new ArrayList<>();
    final Placer placer;

    /** Slots that need a node, also those that get their candidate only once a digest is known. */
    final List<Slot> unplaced = new ArrayList<>();

    /** Slots whose candidate is on its node and has yet to be told to run. */
    final List<Slot> preparing = new ArrayList<>();

    /** Slots whose instance is going to be replaced, because an address that it was given is. */
    final List<Slot> restarting = new ArrayList<>();

    /** Where one of its addresses can be used. */
    final Set<NetworkZone> usableIn = new HashSet<>();

    /** Whether a replica may yet end up on another node than expected. */
    boolean tentative;

    /** Every node that its dependents are or may be on. Empty while addresses have no say in its placement. */
    Coverage clients = new Coverage();

    private final Fleet fleet;
    private final List<Instance> kept = new ArrayList<>();
    private @Nullable UpstreamOffers lastingOffers;
    private @Nullable NodeAddress firstAddress;

    /** @param earlier by name, the workloads that come before it in the order of dependencies */
    ExpectedReplicas(
            Group group,
            Map<String, ExpectedReplicas> earlier,
            String environment,
            Fleet fleet,
            Load load,
            LinkedNodes links) {
        this.group = group;
        this.fleet = fleet;
        this.dependencies = group.workload().dependsOn().stream()
                .map(name -> Objects.requireNonNull(earlier.get(name)))
                .filter(dependency -> givesAddresses(dependency.group.workload(), group.workload()))
                .toList();
        dependencies.forEach(dependency -> dependency.dependents.add(this));
        var connectivity = new Connectivity(
                node -> unusableFrom(node).findAny().isEmpty(),
                node -> clients.unserved() == 0 || clients.gain(node) > 0,
                links::cutOffFrom);
        this.placer = new Placer(environment, group.workload(), fleet, load, connectivity);
    }

    /** The instance that is or is about to be the slot's. Null if there is none yet. */
    static @Nullable Instance holderOf(Slot slot) {
        return slot.needsCandidate() ? slot.candidate() : slot.current();
    }

    /** Sorts the slots, by what is expected of the dependencies so far. */
    void assess() {
        Stream.of(unplaced, preparing, restarting, kept, usableIn).forEach(Collection::clear);
        lastingOffers = null;
        firstAddress = null;
        for (Slot slot : group.slots()) {
            Instance holder = holderOf(slot);
            if (slot.needsCandidate() && (holder == null || holder.is(Phase.UNPLACED))) {
                unplaced.add(slot);
            } else if (holder != null && holder.is(Phase.PREPARE)) {
                preparing.add(slot);
                expect(NodeAddress.of(nodeOf(slot)));
            } else if (holder != null && holder.isRunning() && willRestart(holder)) {
                restarting.add(slot);
            } else if (holder != null && holder.isRunning()) {
                keep(holder);
            }
        }
    }

    /** For a slot that is preparing or restarting. */
    Node nodeOf(Slot slot) {
        return fleet.find(Objects.requireNonNull(holderOf(slot)).node()).orElseThrow();
    }

    /** The nodes of the instances that run on as they are. */
    List<Node> keptOn() {
        return kept.stream()
                .flatMap(instance -> fleet.find(instance.node()).stream())
                .toList();
    }

    void keep(Instance instance) {
        kept.add(instance);
        lastingOffers = null;
        expect(NodeAddress.ofInstance(fleet.find(instance.node()).orElseThrow(), instance.addresses()));
    }

    void expect(NodeAddress address) {
        if (!dependents.isEmpty()) {
            firstAddress = Objects.requireNonNullElse(firstAddress, address);
            usableIn.addAll(address.zones());
        }
    }

    /** A replica has no node for now, so nothing can be held against the node of a dependent. */
    void expectAnywhere() {
        usableIn.add(NetworkZone.EVERYWHERE);
        tentative = true;
    }

    /** A guest that is told no addresses has none. */
    Optional<AddressConflict> conflictOn(Node node) {
        return unusableFrom(node)
                .filter(dependency -> group.workload().isToldAddresses())
                .findFirst()
                .map(dependency -> AddressConflict.of(
                        group.name(), node, dependency.group.name(), Objects.requireNonNull(dependency.firstAddress)));
    }

    /** Whether there is one with a dependency whose nodes are all certain. */
    boolean hasCertainConflictOn(Node node) {
        return group.workload().isToldAddresses() && unusableFrom(node).anyMatch(dependency -> !dependency.tentative);
    }

    private Stream<ExpectedReplicas> unusableFrom(Node node) {
        return dependencies.stream()
                .filter(dependency ->
                        dependency.firstAddress != null && !NetworkZone.isInAny(node, dependency.usableIn));
    }

    /** It errs towards yes, since a successor may inherit the very same address. */
    private boolean willRestart(Instance instance) {
        return group.workload().isToldAddresses()
                && !group.workload().isJob()
                && !dependencies.stream().allMatch(dependency -> dependency.keepsUpstreamOf(instance));
    }

    private boolean keepsUpstreamOf(Instance dependent) {
        if (lastingOffers == null) {
            lastingOffers = new UpstreamOffers(kept.stream(), group.workload().stablePorts(), fleet);
        }
        Map<String, String> given = dependent.run().upstreams().getOrDefault(group.name(), Map.of());
        Map<String, String> stable = new HashMap<>();
        group.workload().stablePorts().forEach((name, number) -> stable.put(name, StableAddress.of(number)));
        if (!given.isEmpty()
                && given.equals(stable)
                && stable.size() == group.workload().ports().size()) {
            return true;
        }
        return !lastingOffers.isEmpty() && lastingOffers.includeUpstreamOf(dependent, group.name());
    }

    private static boolean givesAddresses(Workload dependency, Workload dependent) {
        boolean hasPorts = dependent.isToldAddresses()
                ? dependency.hasPorts()
                : !dependency.fixedPorts().isEmpty();
        return hasPorts && !dependency.isJob();
    }
}
