package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Connectivity;
import dev.slipway.orchestrator.placement.Load;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.placement.PlacementRequest;
import dev.slipway.orchestrator.placement.Placer;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Places {@link StandIns} among what runs now. What is only being prepared will take their place, and so is not in their way. */
final class StandInPlacer {

    private final Environment environment;
    private final Fleet fleet;
    private @Nullable Load load;

    StandInPlacer(Environment environment, Fleet fleet) {
        this.environment = environment;
        this.fleet = fleet;
    }

    Placement place(Slot slot) {
        String name = slot.workload().name();
        List<Node> clients = running()
                .filter(instance -> instance.run().upstreams().containsKey(name))
                .flatMap(instance -> fleet.find(instance.node()).stream())
                .toList();
        Predicate<Node> reachesDependencies = node -> !slot.upstreams().lackAnAddressFor(node.id());
        var placer = new Placer(
                environment.name(),
                slot.workload(),
                fleet,
                load(),
                new Connectivity(
                        reachesDependencies,
                        node -> clients.stream().allMatch(NodeAddress.of(node)::isUsableFrom),
                        node -> 0));
        PlacementRequest request = slot.placementRequest();
        Optional<Node> node = placer.choose(request).filter(reachesDependencies);
        node.ifPresent(chosen -> placer.reserve(chosen, request));
        return node.<Placement>map(chosen -> new Placement.On(chosen.id()))
                .orElseGet(() -> new Placement.Waiting(placer.explain(request)));
    }

    private Load load() {
        if (load == null) {
            var counted = new Load();
            running()
                    .forEach(instance -> counted.add(
                            instance.placedNode(),
                            instance.workload(),
                            instance.spec().publishedPorts()));
            load = counted;
        }
        return load;
    }

    private Stream<Instance> running() {
        return environment.instances().stream()
                .filter(instance -> instance.isRunning() && !fleet.isTimedOut(instance.node()));
    }
}
