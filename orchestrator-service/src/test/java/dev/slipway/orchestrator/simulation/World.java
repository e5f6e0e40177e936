package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.environment.Input;
import dev.slipway.orchestrator.environment.Limits;
import dev.slipway.orchestrator.environment.Orchestrator;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Output;
import dev.slipway.orchestrator.state.Timers;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Capacity;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The core, one environment, simulated nodes, a network and a clock. Every invariant is checked after every decision. */
public final class World {

    public static final String ENVIRONMENT = "shop";
    public static final Limits LIMITS = new Limits(5, 3, 200, 5000, 4, Duration.ofDays(7));

    private static final List<String> TYPES = List.of("process", "vm", "heat");
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

    public final Observed observed = new Observed();
    public final Map<String, SimulatedNode> nodes = new TreeMap<>();
    public final MemoryState state = new MemoryState();

    /** Every process that any node has started, in order. */
    public final List<SimulatedNode.Work> starts = new ArrayList<>();

    /** The digests that any node has got. */
    final Set<String> fetched = new HashSet<>();

    /** What an unpinned source holds. */
    public int latestBuild = 1;

    /** Called after each decision and each move of a node. */
    public Runnable watcher = () -> {};

    /** Called with each decision. */
    public Consumer<Decision> meter = decision -> {};

    final Random random;
    final Deque<StageEvent> inFlight = new ArrayDeque<>();
    final Map<String, Whereabouts> whereabouts = new TreeMap<>();
    final List<Request> requests = new ArrayList<>();

    private final Orchestrator orchestrator = new Orchestrator(LIMITS, Topics.ASSIGNMENTS);
    private final List<Invariant> invariants = Invariant.all();
    private Fleet fleet = Fleet.load(state);
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private long offset;
    private int firstRecentRequest;
    int nextWorker;
    boolean anyNodeMoved;

    public World(long seed, String... nodeIds) {
        random = new Random(seed);
        for (String id : nodeIds) {
            join(id, Map.of());
        }
    }

    public SimulatedNode join(String id, Map<String, String> labels) {
        return join(id, labels, whereabouts.get(id));
    }

    /** Without whereabouts it is a worker of 0.1.0, whose host is its name. One with a site is linked. */
    public SimulatedNode join(String id, Map<String, String> labels, Whereabouts where) {
        whereabouts.put(id, where);
        nodes.put(id, new SimulatedNode(id, this, inFlight::add));
        NodeStatus status = NodeStatus.newBuilder()
                .setId(id)
                .setState(NodeState.ONLINE)
                .setLabels(labels)
                .setTypes(TYPES)
                .setCapacity(new Capacity(2.0, 1L << 30))
                .build();
        apply(new Input.FleetChanged(new FleetChange(
                id, new NodeFacts(status, false, peerUrl(id), List.of(), where, null, false), false, List.of(), null)));
        return nodes.get(id);
    }

    /** What runs on it keeps its address. */
    public void relocate(String id, Whereabouts where) {
        anyNodeMoved = true;
        whereabouts.put(id, where);
        amend(id, facts -> {
            facts.setWhereabouts(where);
            facts.setPeerUrl(peerUrl(id));
        });
    }

    String host(String id) {
        return whereabouts.get(id) == null ? id : whereabouts.get(id).getHost();
    }

    /** Nodes may share a host, so the path names the node. */
    private String peerUrl(String id) {
        Whereabouts where = whereabouts.get(id);
        if (where == null) {
            return "http://" + id;
        }
        return (where.getSite() == null ? "http://" : "https://") + where.getHost() + ":7444/" + id;
    }

    /** Its worker starts with an empty data folder, and reads its assignments. */
    public SimulatedNode replaceDataFolder(String id) {
        var node = new SimulatedNode(id, this, inFlight::add);
        nodes.put(id, node);
        observed.assignments.forEach((key, assignment) -> {
            if (key.node().equals(id)) {
                node.offer(key, assignment);
            }
        });
        return node;
    }

    /** Changes what the orchestrator believes of a node. A node that is back says its state again. */
    public void declare(String id, NodeState nodeState, boolean timedOut) {
        NodeFacts facts = NodeFacts.newBuilder(fleet.find(id).orElseThrow())
                .setTimedOut(timedOut)
                .build();
        facts.getStatus().setState(nodeState);
        nodes.get(id).away = nodeState == NodeState.LOST;
        apply(new Input.FleetChanged(new FleetChange(id, facts, false, List.of(), null)));
        if (nodeState != NodeState.LOST) {
            nodes.get(id).restate();
        }
    }

    public void forget(String id, boolean abandon) {
        nodes.remove(id);
        if (abandon) {
            invariants.forEach(invariant -> invariant.onNodeAbandoned(id));
        }
        apply(new Input.FleetChanged(new FleetChange(id, null, abandon, List.of(), null)));
    }

    void volumeMade(String node, String volume) {
        invariants.forEach(invariant -> invariant.onVolumeMade(node, volume));
    }

    public void heartbeat(String node, List<VolumeReport> volumes) {
        apply(new Input.FleetChanged(new FleetChange(node, fleet.find(node).orElseThrow(), false, volumes, null)));
    }

    /** The node's next heartbeat says something new. */
    public void amend(String id, Consumer<NodeFacts> change) {
        NodeFacts facts = NodeFacts.newBuilder(fleet.find(id).orElseThrow()).build();
        change.accept(facts);
        apply(new Input.FleetChanged(new FleetChange(id, facts, false, List.of(), null)));
    }

    /** The node's worker has started again, and its trials have all passed or all failed. */
    public void reportTrials(String id, boolean passed) {
        NodeFacts facts = NodeFacts.newBuilder(fleet.find(id).orElseThrow()).build();
        facts.getStatus().setTypes(passed ? TYPES : List.of());
        skip(Duration.ZERO);
        invariants.forEach(invariant -> invariant.beforeTrial(this));
        apply(new Input.FleetChanged(new FleetChange(id, facts, false, List.of(), null)));
        skip(Duration.ZERO);
        if (!passed) {
            invariants.forEach(invariant -> invariant.afterFailedTrial(this));
        }
    }

    /** Long enough for all that a deleted environment had to be pruned. Nobody repeats a request from before it. */
    void letAFortnightPass() {
        runFor(Duration.ofDays(15));
        firstRecentRequest = requests.size();
        invariants.forEach(invariant -> invariant.afterAFortnight(this));
    }

    List<Request> recentRequests() {
        return requests.subList(firstRecentRequest, requests.size());
    }

    public boolean isLost(String node) {
        return fleet.isLost(node);
    }

    public static Request.Builder request(RequestKind kind) {
        return Request.newBuilder().setKind(kind).setEnvironment(ENVIRONMENT).setActor("ci");
    }

    /** Returns the request's ID. */
    public String send(Request.Builder builder) {
        Request request = builder.setId("r" + requests.size()).setCreatedAt(now).build();
        requests.add(request);
        resend(request);
        return request.getId();
    }

    public String submit(Workload.Builder... workloads) {
        return send(request(RequestKind.DEPLOY).setPlan(Workloads.plan(workloads)));
    }

    public DeploymentStatus deploy(Workload.Builder... workloads) {
        return end(submit(workloads));
    }

    public DeploymentStatus carryOut(Request.Builder request) {
        return end(send(request));
    }

    public Verdict ask(Request.Builder request) {
        return observed.verdicts.get(send(request));
    }

    public void cancel(String id) {
        send(request(RequestKind.CANCEL).setDeploymentId(id));
    }

    public DeploymentStatus deployment(String id) {
        return observed.deployments.get(id);
    }

    /** Runs until the deployment has ended, and not a move further. */
    public DeploymentStatus end(String id) {
        runUntil(() -> EndStates.contains(deployment(id).getState()));
        return deployment(id);
    }

    /** Time passes only when nothing else can happen. */
    public void runUntil(BooleanSupplier condition) {
        Instant deadline = now.plus(LONGEST_WAIT);
        while (!condition.getAsBoolean()) {
            if (!move() && !fireNextTimer(deadline)) {
                throw new AssertionError(
                        "nothing more happens, and the world is still waiting: " + observed.deployments.values());
            }
        }
    }

    public void runFor(Duration duration) {
        Instant deadline = now.plus(duration);
        boolean busy = true;
        while (busy) {
            busy = move() || fireNextTimer(deadline);
        }
        now = deadline;
    }

    /** The processes of a workload, on all nodes. */
    public List<SimulatedNode.Work> processes(String workload) {
        return nodes.values().stream()
                .flatMap(node -> node.processes().stream())
                .filter(work -> work.key.workload().equals(workload))
                .toList();
    }

    public void apply(Input input) {
        Decision decision = orchestrator.decide(state, fleet, input, now);
        state.apply(decision.writes());
        if (input instanceof Input.FleetChanged changed) {
            fleet.apply(changed.change());
        }
        meter.accept(decision);
        invariants.forEach(invariant -> invariant.afterWrites(decision.writes(), this));
        for (Output output : decision.outputs()) {
            observed.apply(output);
            invariants.forEach(invariant -> invariant.afterOutput(output, this));
            if (output.topic() == Topics.ASSIGNMENTS) {
                AssignmentKey key = AssignmentKey.parse(output.key());
                Optional.ofNullable(nodes.get(key.node()))
                        .ifPresent(node -> node.offer(key, (Assignment) output.value()));
            }
        }
        if (!decision.outputs().isEmpty()) {
            invariants.forEach(invariant -> invariant.afterDecision(this));
        }
        watcher.run();
    }

    /** Delivers the oldest event, or else gives a node a turn. Returns whether there was anything to do. */
    public boolean move() {
        if (!inFlight.isEmpty()) {
            apply(new Input.StageReached(inFlight.poll()));
            return true;
        }
        return moveNode();
    }

    boolean moveNode() {
        List<Runnable> moves =
                nodes.values().stream().flatMap(node -> node.moves().stream()).toList();
        if (!moves.isEmpty()) {
            moves.get(random.nextInt(moves.size())).run();
            watcher.run();
        }
        return !moves.isEmpty();
    }

    void resend(Request request) {
        apply(new Input.RequestReceived(request, offset++));
    }

    /** Moves the clock and fires what is due, while nodes and the network stand still. */
    public void skip(Duration duration) {
        Instant deadline = now.plus(duration);
        boolean fired = true;
        while (fired) {
            fired = fireNextTimer(deadline);
        }
        now = deadline;
    }

    /** The orchestrator is away for a while, and comes back with nothing but its store. */
    public void restartOrchestrator(Duration outage) {
        now = now.plus(outage);
        fleet = Fleet.load(state);
    }

    void checkAtRest() {
        invariants.forEach(invariant -> invariant.atRest(this));
    }

    private boolean fireNextTimer(Instant deadline) {
        Optional<StoredTimer> next = Timers.next(state, Instant.EPOCH)
                .filter(timer -> !timer.getDue().isAfter(deadline));
        next.ifPresent(timer -> {
            now = timer.getDue().isAfter(now) ? timer.getDue() : now;
            apply(new Input.TimerFired(timer));
        });
        return next.isPresent();
    }
}
