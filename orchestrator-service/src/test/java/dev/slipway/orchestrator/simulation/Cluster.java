package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.engine.Orchestrator;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Requests;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.StageEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.avro.specific.SpecificRecord;

/** What simulated environments share: the core with its store, what it knows of the nodes, the clock and the dice. */
final class Cluster {

    final List<World> worlds = new ArrayList<>();
    final MemoryState state = new MemoryState();
    final Map<String, Whereabouts> whereabouts = new TreeMap<>();
    final Map<String, NodeFacts> facts = new TreeMap<>();
    final Random random;
    Instant now = Instant.parse("2030-01-01T00:00:00Z");

    /** The time that has passed with the orchestrator there, and not behind. */
    Duration attentive = Duration.ZERO;

    int nextWorker;
    boolean anyNodeMoved;

    /** Whether what throws is salvaged, as in the service. Otherwise it fails the test. */
    boolean salvaging;

    /** Whether the core is told that more events are in line, as it is of those that come in one poll. */
    boolean looksAhead;

    /** Whether all nodes answer every assignment, as workers of 0.1.0 do. */
    boolean nodesAnswerAll;

    /** Where faults are planted: in what the core takes from a record, and in what it decides. */
    UnaryOperator<SpecificRecord> misreading = UnaryOperator.identity();

    UnaryOperator<Decided> misdeciding = UnaryOperator.identity();

    private final Orchestrator orchestrator = new Orchestrator(World.LIMITS);
    private final Deque<Input.Echo> echoes = new ArrayDeque<>();
    private Fleet fleet = Fleet.load(state);
    private long offset;
    private Instant lookedAheadAt = Instant.EPOCH;

    Cluster(long seed) {
        random = new Random(seed);
    }

    void read(SpecificRecord sent) {
        SpecificRecord record = misreading.apply(sent);
        if (record instanceof Request request) {
            apply(Requests.toInput(request, offset++));
        } else if (record instanceof StageEvent event) {
            boolean moreInLine = looksAhead && hasEventInLine(event.getEnvironment());
            lookedAheadAt = moreInLine ? now : lookedAheadAt;
            apply(new Input.Reported(AvroMapping.fromAvro(Report.class, record), moreInLine));
        } else {
            apply(new Input.FleetChanged(
                    AvroMapping.fromAvro(dev.slipway.orchestrator.fleet.FleetChange.class, record)));
        }
    }

    void apply(Input input) {
        Decided decided = misdeciding.apply(Decided.of(decide(input)));
        state.apply(decided.writes());
        if (input instanceof Input.FleetChanged changed) {
            fleet.apply(changed.change());
        }
        for (Output output : decided.outputs()) {
            if (output.value() instanceof FleetChange change) {
                echoes.add(AvroMapping.fromAvro(Input.Echo.class, change.getEcho()));
            }
        }
        worlds.forEach(world -> world.observe(decided));
    }

    /** Without facts the node is forgotten. */
    void announce(String id, NodeFacts node, boolean abandon, List<VolumeReport> volumes) {
        facts.compute(id, (key, before) -> node);
        read(new FleetChange(id, node, abandon, volumes, null));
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
        state.reopen();
        fleet = Fleet.load(state);
    }

    /** An echo comes first, but waits in line behind every event that is on its way. Time also stops where a node has work. */
    boolean fireNextTimer(Instant deadline) {
        if (!echoes.isEmpty() && !isBehind()) {
            apply(echoes.poll());
            return true;
        }
        Optional<Timer> next =
                Timer.next(state, Instant.EPOCH).filter(timer -> !timer.due().isAfter(deadline));
        Instant limit = next.map(Timer::due).orElse(deadline);
        Optional<Instant> nodesTurn = worlds.stream()
                .flatMap(world -> world.nodes.values().stream())
                .flatMap(SimulatedNode::settlingTimes)
                .filter(time -> time.isAfter(now) && !time.isAfter(limit))
                .min(Comparator.naturalOrder());
        if (nodesTurn.isPresent()) {
            advanceTo(nodesTurn.get());
            return true;
        }
        next.ifPresent(timer -> {
            advanceTo(timer.due());
            apply(new Input.TimerFired(timer));
        });
        return next.isPresent();
    }

    void advanceTo(Instant time) {
        if (time.isAfter(now)) {
            attentive = echoes.isEmpty() ? attentive.plus(Duration.between(now, time)) : attentive;
            now = time;
        }
    }

    /** Whether the core may have left an event to a pass that is still to come, so that no status shows it yet. */
    boolean mayOweAPass() {
        return now.isBefore(lookedAheadAt.plusSeconds(1));
    }

    private boolean hasEventInLine(String environment) {
        return worlds.stream().anyMatch(world -> world.name.equals(environment) && world.hasEventsInLine());
    }

    private boolean isBehind() {
        return worlds.stream().anyMatch(world -> !world.inFlight.isEmpty());
    }

    private Decision decide(Input input) {
        try {
            return orchestrator.decide(state, fleet, input, now);
        } catch (RuntimeException e) {
            if (!salvaging) {
                throw e;
            }
            return orchestrator.decide(state, fleet, new Input.Failed(input), now);
        }
    }
}
