package dev.slipway.orchestrator.state;

import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredClock;
import dev.slipway.schemas.store.StoredDeployment;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredGateways;
import dev.slipway.schemas.store.StoredHome;
import dev.slipway.schemas.store.StoredInstance;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.store.StoredNames;
import dev.slipway.schemas.store.StoredNode;
import dev.slipway.schemas.store.StoredPosition;
import dev.slipway.schemas.store.StoredSecret;
import dev.slipway.schemas.store.StoredSession;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.store.StoredVersion;
import java.util.List;

/** Everything that the orchestrator stores, with the parts of each key. The names are part of the stored format. */
public final class Tables {

    /** Environment. */
    public static final Table<StoredEnvironment> ENVIRONMENTS = new Table<>("environment", StoredEnvironment.class);

    /** Environment, ID. */
    public static final Table<StoredDeployment> DEPLOYMENTS = new Table<>("deployment", StoredDeployment.class);

    /** Environment, deployment ID: the plan of a deployment that waits for its turn. */
    public static final Table<Plan> QUEUED_PLANS = new Table<>("queued-plan", Plan.class);

    /** Environment: what the running deployment aims at, or else what the last one did. */
    public static final Table<Blueprint> TARGETS = new Table<>("target", Blueprint.class);

    /** Environment, version. */
    public static final Table<StoredVersion> VERSIONS = new Table<>("version", StoredVersion.class);

    /** Environment, ID. */
    public static final Table<StoredSession> SESSIONS = new Table<>("session", StoredSession.class);

    /** Environment, name. */
    public static final Table<StoredSecret> SECRETS = new Table<>("secret", StoredSecret.class);

    /** Environment, request ID: requests that have had their verdict. */
    public static final Table<StoredName> ANSWERED = new Table<>("answered", StoredName.class);

    /** Environment, ordinal: the IDs of deployments, in the order in which they ended. */
    public static final Table<StoredName> FINISHED = new Table<>("finished", StoredName.class);

    /** Environment, generation. */
    public static final Table<StoredInstance> INSTANCES = new Table<>("instance", StoredInstance.class);

    /** Environment, generation: what its node is told. Apart from the instance, since it is large and seldom read. */
    public static final Table<Generation> GENERATIONS = new Table<>("generation", Generation.class);

    /** Environment, workload, replica. */
    public static final Table<StoredHome> HOMES = new Table<>("home", StoredHome.class);

    /** Node, environment: who cares about a change of that node. */
    public static final Table<StoredName> WATCHERS = new Table<>("watcher", StoredName.class);

    /** Environment: the nodes under which it stands in {@link #WATCHERS}. */
    public static final Table<StoredNames> WATCHED = new Table<>("watched", StoredNames.class);

    /** Due time in milliseconds, kind, environment, ID. */
    public static final Table<StoredTimer> TIMERS = new Table<>("timer", StoredTimer.class);

    /** Node: each environment partition's copy of the fleet. */
    public static final Table<NodeFacts> FLEET = new Table<>("fleet", NodeFacts.class);

    /** Node: the original, in the heartbeats' partition. */
    public static final Table<StoredNode> NODES = new Table<>("node", StoredNode.class);

    /** A single record, in the heartbeats' partition. */
    public static final Table<StoredClock> CLOCK = new Table<>("clock", StoredClock.class);

    /** A single record beside the clock. Apart from it, since every heartbeat reads that. */
    public static final Table<StoredGateways> GATEWAYS = new Table<>("gateways", StoredGateways.class);

    /** Topic. */
    public static final Table<StoredPosition> POSITIONS = new Table<>("position", StoredPosition.class);

    public static final List<Table<?>> ALL = List.of(
            ENVIRONMENTS,
            DEPLOYMENTS,
            QUEUED_PLANS,
            TARGETS,
            VERSIONS,
            SESSIONS,
            SECRETS,
            ANSWERED,
            FINISHED,
            INSTANCES,
            GENERATIONS,
            HOMES,
            WATCHERS,
            WATCHED,
            TIMERS,
            FLEET,
            NODES,
            CLOCK,
            GATEWAYS,
            POSITIONS);

    private Tables() {}
}
