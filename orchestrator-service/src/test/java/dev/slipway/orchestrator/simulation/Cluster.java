package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.environment.Input;
import dev.slipway.orchestrator.environment.Orchestrator;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Timers;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What simulated environments share: the core with its store, what it knows of the nodes, the clock and the dice. */
final class Cluster {

    final List<World> worlds = new ArrayList<>();
    final MemoryState state = new MemoryState();
    final Map<String, Whereabouts> whereabouts = new TreeMap<>();
    final Map<String, NodeFacts> facts = new TreeMap<>();
    final Random random;
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    long offset;
    int nextWorker;
    boolean anyNodeMoved;

    private final Orchestrator orchestrator = new Orchestrator(World.LIMITS, Topics.ASSIGNMENTS);
    private Fleet fleet = Fleet.load(state);

    Cluster(long seed) {
        random = new Random(seed);
    }

    void apply(Input input) {
        Decision decision = orchestrator.decide(state, fleet, input, now);
        state.apply(decision.writes());
        if (input instanceof Input.FleetChanged changed) {
            fleet.apply(changed.change());
        }
        worlds.forEach(world -> world.observe(decision));
    }

    /** Without facts the node is forgotten. */
    void announce(String id, NodeFacts node, boolean abandon, List<VolumeReport> volumes) {
        facts.compute(id, (key, before) -> node);
        apply(new Input.FleetChanged(new FleetChange(id, node, abandon, volumes, null)));
    }

    void amend(String id, Consumer<NodeFacts> change) {
        NodeFacts node = NodeFacts.newBuilder(facts.get(id)).build();
        change.accept(node);
        announce(id, node, false, List.of());
    }

    /** The node as each environment sees it. */
    List<SimulatedNode> slicesOf(String id) {
        return worlds.stream()
                .map(world -> world.nodes.get(id))
                .filter(Objects::nonNull)
                .toList();
    }

    void restartOrchestrator(Duration outage) {
        now = now.plus(outage);
        fleet = Fleet.load(state);
    }

    boolean fireNextTimer(Instant deadline) {
        Optional<StoredTimer> next = Timers.next(state, Instant.EPOCH)
                .filter(timer -> !timer.getDue().isAfter(deadline));
        next.ifPresent(timer -> {
            now = timer.getDue().isAfter(now) ? timer.getDue() : now;
            apply(new Input.TimerFired(timer));
        });
        return next.isPresent();
    }
}
