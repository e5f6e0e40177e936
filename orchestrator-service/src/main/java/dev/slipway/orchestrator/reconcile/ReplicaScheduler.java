package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Coverage;
import dev.slipway.orchestrator.placement.Load;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.placement.PlacementRequest;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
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
 * Finds a node for every slot that needs one, each workload after its dependencies, such that its node can use their
 * addresses. It changes nothing, so a dry run asks it too.
 */
final class ReplicaScheduler {

    private static final String NO_USE_ELSEWHERE =
            "its dependents cannot use the address of the node that could take it; see slipway.node.advertise-host";

    private final Predicate<Slot> required;
    private final Predicate<Slot> staffed;
    private final Fleet fleet;
    private final Map<Slot, Placement> placements = new HashMap<>();
    private final List<Instance> misplaced = new ArrayList<>();
    private @Nullable AddressConflict firstConflict;

    private ReplicaScheduler(Predicate<Slot> required, Predicate<Slot> staffed, Fleet fleet) {
        this.required = required;
        this.staffed = staffed;
        this.fleet = fleet;
    }

    /**
     * @param required the slots without which a deployment fails
     * @param staffed those that get their instance now, and not once a digest is known
     */
    static ReplicaScheduler schedule(
            InstanceDiff diff, Predicate<Slot> required, Predicate<Slot> staffed, String environment, Fleet fleet) {
        Load load = loadOf(diff);
        Map<String, ExpectedReplicas> workloads = new LinkedHashMap<>();
        for (Group group : diff.groups()) {
            workloads.put(
                    group.name(),
                    new ExpectedReplicas(
                            group,
                            workloads,
                            environment,
                            fleet,
                            load,
                            new LinkedNodes(group.workload(), diff, load, fleet)));
        }
        var lookahead = new PlacementLookahead(workloads.values(), fleet);
        var scheduler = new ReplicaScheduler(required, staffed, fleet);
        for (ExpectedReplicas workload : workloads.values()) {
            workload.clients = lookahead.clientsOf(workload);
            scheduler.placeAll(workload, lookahead.unservedDependentsOf(workload));
            lookahead.settle(workload);
        }
        return scheduler;
    }

    /** For a slot that needs a candidate and has none on a node. */
    Placement placementOf(Slot slot) {
        return Objects.requireNonNull(placements.get(slot));
    }

    /** Candidates whose nodes turn out to be unable to use a dependency, which has moved or changed its address since. */
    List<Instance> misplaced() {
        return misplaced;
    }

    /** Also of an instance that is to be started only later. */
    Optional<AddressConflict> firstConflict() {
        return Optional.ofNullable(firstConflict);
    }

    static boolean needsNewNode(Slot slot, Fleet fleet) {
        Instance predecessor = slot.predecessor();
        return slot.requiredNode() == null
                && (predecessor == null || fleet.isLost(predecessor.node()) || fleet.isDraining(predecessor.node()));
    }

    private static Load loadOf(InstanceDiff diff) {
        var load = new Load();
        diff.slots()
                .flatMap(slot -> Stream.of(slot.current(), slot.candidate()))
                .filter(Objects::nonNull)
                .filter(Instance::isAssigned)
                .forEach(wanted -> {
                    load.add(
                            wanted.placedNode(),
                            wanted.workload(),
                            wanted.spec().publishedPorts());
                    if (wanted.report() == null) {
                        load.reserve(wanted.placedNode(), wanted.spec().resources());
                    }
                });
        return load;
    }

    private void placeAll(ExpectedReplicas workload, Coverage needy) {
        workload.assess();
        workload.preparing.stream()
                .filter(slot -> workload.hasCertainConflictOn(workload.nodeOf(slot)))
                .forEach(slot -> misplaced.add(Objects.requireNonNull(slot.candidate())));
        workload.restarting.forEach(slot -> foreseeRestart(workload, slot));
        needy.serve(workload.usableIn);
        letStayIfThatServesAll(workload, needy);
        // Those that have a node are counted before the others choose one, or two replicas might end up together.
        workload.unplaced.sort(Comparator.comparing((Slot slot) -> needsNewNode(slot, fleet))
                .thenComparing(slot -> !staffed.test(slot)));
        for (Slot slot : workload.unplaced) {
            PlacementRequest request = slot.placementRequest();
            Placement placement = slot.requiredNode() != null
                    ? placeTied(workload, request)
                    : placeFree(workload, slot, request, needy);
            placements.put(slot, placement);
            if (slot.requiredNode() == null && !(placement instanceof Placement.On)) {
                Optional.ofNullable(slot.current()).ifPresentOrElse(workload::keep, workload::expectAnywhere);
                needy.serve(workload.usableIn);
            }
            // Moving an instance off a node is no part of a deployment, so it fails none.
            if (placement instanceof Placement.Conflict found && slot.isOpen()) {
                note(found.conflict());
            }
        }
    }

    /** Its successor is made only once the dependency is up, and stays on the node if it can. */
    private void foreseeRestart(ExpectedReplicas workload, Slot slot) {
        Node node = workload.nodeOf(slot);
        Instance instance = Objects.requireNonNull(ExpectedReplicas.holderOf(slot));
        boolean excused = workload.group.workload().everyNode() && fleet.isLost(instance.node());
        Optional<AddressConflict> conflict = excused ? Optional.empty() : workload.conflictOn(node);
        if (conflict.isPresent() && slot.requiredNode() == null) {
            var request = PlacementRequest.ANYWHERE;
            Optional<Node> refuge = workload.placer
                    .choose(request)
                    .filter(other -> workload.conflictOn(other).isEmpty());
            if (refuge.isPresent()) {
                workload.placer.reserve(refuge.get(), request);
                workload.expect(NodeAddress.of(refuge.get()));
                workload.tentative = true;
                return;
            }
        }
        conflict.ifPresent(this::note);
        // While no dependency is awaited, its dependents may be given the address that it has.
        workload.expect(
                workload.group.awaited() == null
                        ? NodeAddress.ofInstance(node, instance.addresses())
                        : NodeAddress.of(node));
    }

    private static void letStayIfThatServesAll(ExpectedReplicas workload, Coverage needy) {
        if (needy.unserved() > 0) {
            Set<NetworkZone> zones = workload.unplaced.stream()
                    .flatMap(slot -> workload.placer.stay(slot.placementRequest()).stream())
                    .flatMap(node -> NodeAddress.of(node).zones().stream())
                    .collect(Collectors.toSet());
            if (needy.gain(zones) == needy.unserved()) {
                needy.serve(zones);
            }
        }
    }

    private Placement placeTied(ExpectedReplicas workload, PlacementRequest request) {
        Optional<Node> node = fleet.find(request.required());
        node.map(NodeAddress::of).ifPresentOrElse(workload::expect, workload::expectAnywhere);
        Optional<AddressConflict> conflict = node.flatMap(workload::conflictOn);
        if (conflict.isPresent()) {
            return new Placement.Conflict(conflict.get());
        }
        return workload.placer
                .choose(request)
                .map(chosen -> reserve(workload, chosen, request))
                .orElseGet(() -> waiting(workload, request));
    }

    private Placement placeFree(ExpectedReplicas workload, Slot slot, PlacementRequest request, Coverage needy) {
        Optional<Node> serving = needy.unserved() == 0
                ? Optional.empty()
                : workload.placer.chooseToServe(request, needy, workload.clients);
        Node node = serving.or(() -> workload.placer.choose(request)).orElse(null);
        if (node == null) {
            return waiting(workload, request);
        }
        Optional<AddressConflict> conflict = workload.conflictOn(node);
        if (conflict.isPresent()) {
            // A node that has just had no room is asked again.
            boolean wasRefused = request.refusedBy().stream()
                    .flatMap(id -> fleet.find(id).stream())
                    .anyMatch(refuser -> workload.conflictOn(refuser).isEmpty());
            return wasRefused ? waiting(workload, request) : new Placement.Conflict(conflict.get());
        }
        // A deployment goes on, for a dependent to follow or to name the conflict. Upkeep would cut that off for good.
        if (!required.test(slot) && wouldStrandDependents(workload, slot, node, needy)) {
            return new Placement.Waiting(NO_USE_ELSEWHERE);
        }
        NodeAddress address = NodeAddress.of(node);
        workload.expect(address);
        workload.tentative |= !staffed.test(slot);
        needy.serve(address.zones());
        return reserve(workload, node, request);
    }

    /**
     * An instance that still answers moves only if no dependent loses it. Otherwise it is enough that one gains it, or that
     * none would on any node, even one that is away or full for now.
     */
    private boolean wouldStrandDependents(ExpectedReplicas workload, Slot slot, Node node, Coverage needy) {
        Instance leaving = slot.current();
        if (leaving != null && !fleet.isLost(leaving.node())) {
            return needy.gain(node) < needy.gain(fleet.find(leaving.node()).orElseThrow());
        }
        Workload definition = workload.group.workload();
        return needy.unserved() > 0
                && needy.gain(node) == 0
                && fleet.all().stream()
                        .filter(other -> Selector.selects(definition, other) && Selector.canRun(definition, other))
                        .anyMatch(other -> needy.gain(other) > 0
                                && workload.conflictOn(other).isEmpty());
    }

    private static Placement reserve(ExpectedReplicas workload, Node node, PlacementRequest request) {
        workload.placer.reserve(node, request);
        return new Placement.On(node.id());
    }

    private static Placement waiting(ExpectedReplicas workload, PlacementRequest request) {
        return new Placement.Waiting(workload.placer.explain(request));
    }

    private void note(AddressConflict conflict) {
        firstConflict = Objects.requireNonNullElse(firstConflict, conflict);
    }
}
