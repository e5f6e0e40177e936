package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.environment.Limits;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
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
import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.View;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One environment on simulated nodes, with a network and a clock. Every invariant is checked after every decision. */
public final class World {

    public static final String ENVIRONMENT = "shop";
    public static final Limits LIMITS = new Limits(5, 3, 200, 5000, 4, Duration.ofDays(7));

    private static final List<String> TYPES = List.of("process", "container", "vm", "heat");
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

    public final Observed observed = new Observed();
    public final Map<String, SimulatedNode> nodes = new TreeMap<>();
    public final MemoryState state;

    /** Every process that any node has started, in order. */
    public final List<SimulatedNode.Work> starts = new ArrayList<>();

    /** The same for runs and errands. */
    public final List<SimulatedNode.Work> oneOffStarts = new ArrayList<>();

    /** The digests that any node is known to have got. */
    final Set<String> fetched = new HashSet<>();

    /** What an unpinned source holds. */
    public int latestBuild = 1;

    /** The share of requests that any build fails. */
    public double errorRate;

    /** Called after each decision and each move of a node. */
    public Runnable watcher = () -> {};

    /** Called with each decision. */
    public Consumer<Decided> meter = decision -> {};

    final Cluster cluster;
    final String name;
    final Random random;
    final Deque<StageEvent> inFlight = new ArrayDeque<>();
    final List<Request> requests = new ArrayList<>();
    final List<Invariant> invariants = new ArrayList<>(Invariant.all());

    private final Map<String, Integer> ordinals = new HashMap<>();
    private int firstRecentRequest;

    public World(long seed, String... nodeIds) {
        this(new Cluster(seed), ENVIRONMENT);
        for (String id : nodeIds) {
            join(id, Map.of());
        }
    }

    /** Another environment in the same partition, and on the nodes that join from now on. */
    World(Cluster cluster, String name) {
        this.cluster = cluster;
        this.name = name;
        state = cluster.state;
        random = cluster.random;
        cluster.worlds.add(this);
    }

    public SimulatedNode join(String id, Map<String, String> labels) {
        return join(id, labels, cluster.whereabouts.get(id));
    }

    /** Without whereabouts it is a worker of 0.1.0, whose host is its name. One with a site is linked. */
    public SimulatedNode join(String id, Map<String, String> labels, Whereabouts where) {
        cluster.whereabouts.put(id, where);
        cluster.worlds.forEach(world -> world.nodes.put(id, new SimulatedNode(id, world, world.inFlight::add)));
        NodeStatus status = NodeStatus.newBuilder()
                .setId(id)
                .setState(NodeState.ONLINE)
                .setLabels(labels)
                .setTypes(TYPES)
                .setCapacity(new Capacity(2.0, 1L << 30))
                .build();
        cluster.announce(
                id,
                new NodeFacts(status, false, peerUrl(id), List.of(), where, null, false, List.of()),
                false,
                List.of());
        return nodes.get(id);
    }

    /** What runs on it keeps its address. */
    public void relocate(String id, Whereabouts where) {
        cluster.anyNodeMoved = true;
        cluster.whereabouts.put(id, where);
        amend(id, facts -> {
            facts.setWhereabouts(where);
            facts.setPeerUrl(peerUrl(id));
        });
    }

    /** Whether some node's address may be of no use to another. */
    boolean isScattered() {
        return cluster.anyNodeMoved
                || cluster.whereabouts.values().stream()
                        .filter(Objects::nonNull)
                        .anyMatch(
                                where -> where.getBehindNat() || where.getHost().equals("127.0.0.1"));
    }

    boolean hasLink(String id) {
        return cluster.whereabouts.get(id) != null
                && cluster.whereabouts.get(id).getSite() != null;
    }

    String host(String id) {
        return cluster.whereabouts.get(id) == null
                ? id
                : cluster.whereabouts.get(id).getHost();
    }

    /** Nodes may share a host, so the path names the node. */
    private String peerUrl(String id) {
        Whereabouts where = cluster.whereabouts.get(id);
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
        Optional.ofNullable(observed.routings.get(id))
                .ifPresent(routes -> node.offer(new AssignmentKey(id, name, AssignmentKey.ROUTES, 0), routes));
        return node;
    }

    /** Changes what the orchestrator believes of a node. A node that is back says its state again. */
    public void declare(String id, NodeState nodeState, boolean timedOut) {
        cluster.slicesOf(id).forEach(node -> node.away = nodeState == NodeState.LOST);
        amend(id, facts -> {
            facts.setTimedOut(timedOut);
            facts.getStatus().setState(nodeState);
        });
        if (nodeState != NodeState.LOST) {
            cluster.slicesOf(id).forEach(SimulatedNode::restate);
        }
    }

    public void forget(String id, boolean abandon) {
        for (World world : cluster.worlds) {
            world.nodes.remove(id);
            world.invariants.forEach(invariant -> invariant.onNodeForgotten(id));
            if (abandon) {
                world.invariants.forEach(invariant -> invariant.onNodeAbandoned(id));
            }
        }
        cluster.announce(id, null, abandon, List.of());
    }

    void volumeMade(SimulatedNode.Work by, String volume) {
        invariants.forEach(invariant -> invariant.onVolumeMade(by, volume, this));
    }

    public void heartbeat(String node, List<VolumeReport> volumes) {
        cluster.announce(node, cluster.facts.get(node), false, volumes);
    }

    /** The node's next heartbeat says something new. */
    public void amend(String id, Consumer<NodeFacts> change) {
        cluster.amend(id, change);
    }

    /** The node's worker has started again, and its trials have all passed or all failed. */
    public void reportTrials(String id, boolean passed) {
        skip(Duration.ZERO);
        invariants.forEach(invariant -> invariant.beforeTrial(this));
        amend(id, facts -> {
            facts.getStatus().setTypes(passed ? TYPES : List.of());
            facts.setFormerTypes(passed ? List.of() : TYPES);
        });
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

    /** In the order of acceptance. A held build's deployment has an ID of its own, and is accepted when it is first heard of. */
    int ordinalOf(String deploymentId) {
        return ordinals.computeIfAbsent(deploymentId, id -> ordinals.size());
    }

    Optional<Request> request(String id) {
        return requests.stream().filter(request -> request.getId().equals(id)).findFirst();
    }

    /** From now on an input that makes the core throw is salvaged, as the service does. */
    public void salvageWhatThrows() {
        cluster.salvaging = true;
    }

    List<Request> recentRequests() {
        return requests.subList(firstRecentRequest, requests.size());
    }

    public boolean isLost(String node) {
        return cluster.facts.containsKey(node)
                && cluster.facts.get(node).getStatus().getState() == NodeState.LOST;
    }

    public static Request.Builder request(RequestKind kind) {
        return Request.newBuilder().setKind(kind).setEnvironment(ENVIRONMENT).setActor("ci");
    }

    /** Returns the request's ID. */
    public String send(Request.Builder builder) {
        Request request = builder.setEnvironment(name)
                .setId("r" + requests.size())
                .setCreatedAt(cluster.now)
                .build();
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

    public Verdict approve(String id) {
        return ask(request(RequestKind.APPROVE)
                .setDeploymentId(id)
                .setCheckpoint(deployment(id).getCheckpointsPassed() + 1));
    }

    public DeploymentStatus scale(String workload, int replicas) {
        return carryOut(request(RequestKind.SCALE).setWorkloadName(workload).setReplicas(replicas));
    }

    /** Returns the run's ID. */
    public String run(String workload, String... command) {
        return send(request(RequestKind.RUN).setWorkloadName(workload).setCommand(List.of(command)));
    }

    public static Request.Builder transfer(TransferKind kind, String workload, int replica, String toNode) {
        return request(RequestKind.TRANSFER)
                .setTransfer(new Transfer(
                        kind,
                        workload,
                        replica,
                        kind == TransferKind.MOVE ? null : "data",
                        toNode,
                        kind == TransferKind.IMPORT ? Workloads.digest(999) : null,
                        false));
    }

    /** The orchestrator's clock is put right, or wrong. */
    public void setClockBack(Duration step) {
        cluster.now = cluster.now.minus(step);
    }

    public Instant now() {
        return cluster.now;
    }

    /** Sends so many requests to each proxy of a node that is there. */
    public void serve(int requests) {
        nodes.values().stream().filter(node -> !node.away).forEach(node -> node.proxy.serve(requests));
    }

    /** One that has run in some other environment. */
    int promotedBuild() {
        int build = 1 + random.nextInt(3);
        fetched.add(Workloads.digest(build));
        return build;
    }

    double errorRateOf(long generation) {
        return starts.stream()
                        .anyMatch(work -> work.number == generation
                                && work.definition().getCommand().equals(Workloads.FLAWED))
                ? 0.2
                : errorRate;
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
        Instant deadline = cluster.now.plus(LONGEST_WAIT);
        while (!condition.getAsBoolean()) {
            if (!move() && !cluster.fireNextTimer(deadline)) {
                throw new AssertionError(
                        "nothing more happens, and the world is still waiting: " + observed.deployments.values());
            }
        }
    }

    public void runFor(Duration duration) {
        Instant deadline = cluster.now.plus(duration);
        boolean busy = true;
        while (busy) {
            busy = move() || cluster.fireNextTimer(deadline);
        }
        cluster.advanceTo(deadline);
    }

    /** The processes of a workload, on all nodes. */
    public List<SimulatedNode.Work> processes(String workload) {
        return nodes.values().stream()
                .flatMap(node -> node.processes().stream())
                .filter(work -> work.key.workload().equals(workload))
                .toList();
    }

    public boolean hasEventsInLine() {
        return !inFlight.isEmpty();
    }

    public void deliver(StageEvent event) {
        cluster.read(event);
    }

    public void apply(Input input) {
        cluster.apply(input);
    }

    void observe(Decided decision) {
        meter.accept(decision);
        invariants.forEach(invariant -> invariant.afterWrites(decision.writes(), this));
        List<Output> own = decision.outputs().stream().filter(this::concerns).toList();
        for (Output output : own) {

            observed.apply(output);
            if (output.value() instanceof View view && view.getEvent() != null) {
                ordinalOf(view.getEvent().getDeploymentId());
            }
            invariants.forEach(invariant -> invariant.afterOutput(output, this));
            if (output.topic() == Topics.ASSIGNMENTS) {
                AssignmentKey key = AssignmentKey.parse(output.key());
                Optional.ofNullable(nodes.get(key.node()))
                        .ifPresent(node -> node.offer(key, (Assignment) output.value()));
            }
        }
        if (own.stream().anyMatch(output -> output.topic() == Topics.ASSIGNMENTS || output.topic() == Topics.VIEWS)) {
            invariants.forEach(invariant -> invariant.afterDecision(this));
        }
        watcher.run();
    }

    private boolean concerns(Output output) {
        if (output.topic() == Topics.ASSIGNMENTS) {
            return AssignmentKey.parse(output.key()).environment().equals(name);
        }
        if (output.topic() == Topics.ENVIRONMENT_STATUS || output.topic() == Topics.AUDIT) {
            return output.key().equals(name);
        }
        return output.topic() != Topics.VIEWS
                || output.key().startsWith(name + "/", output.key().indexOf('/') + 1);
    }

    /** Delivers the oldest event, or else gives a node a turn. Returns whether there was anything to do. */
    public boolean move() {
        for (World world : cluster.worlds) {
            if (!world.inFlight.isEmpty()) {
                deliver(world.inFlight.poll());
                return true;
            }
        }
        return cluster.worlds.stream().anyMatch(World::moveNode);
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
        invariants.forEach(invariant -> invariant.onRequest(request));
        cluster.read(request);
    }

    /** Moves the clock and fires what is due, while nodes and the network stand still. */
    public void skip(Duration duration) {
        Instant deadline = cluster.now.plus(duration);
        boolean fired = true;
        while (fired) {
            fired = cluster.fireNextTimer(deadline);
        }
        cluster.advanceTo(deadline);
    }

    /** The orchestrator is away for a while, and comes back with nothing but its store. */
    public void restartOrchestrator(Duration outage) {
        cluster.restartOrchestrator(outage);
    }

    void checkAtRest() {
        invariants.forEach(invariant -> invariant.atRest(this));
    }
}
