package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.state.Table;

/** What is stored of an environment, with the parts of each key. */
public final class Tables {

    /** Environment. */
    public static final Table<Header> HEADERS = new Table<>("environment", Header.class);

    /** Environment, ID. */
    public static final Table<Deployment> DEPLOYMENTS = new Table<>("deployment", Deployment.class);

    /** Environment, deployment ID: the plan of a deployment that waits for its turn. */
    public static final Table<Plan> QUEUED_PLANS = new Table<>("queued-plan", Plan.class);

    /** Environment: what the running deployment aims at, or else what the last one did. */
    public static final Table<Blueprint> TARGETS = new Table<>("target", Blueprint.class);

    /** Environment, version. */
    public static final Table<Version> VERSIONS = new Table<>("version", Version.class);

    /** Environment, name. */
    public static final Table<Secret> SECRETS = new Table<>("secret", Secret.class);

    /** Environment, generation. */
    public static final Table<Instance> INSTANCES = new Table<>("instance", Instance.class);

    /** Environment, generation: what its node is told. Apart from the instance, since it is large and seldom read. */
    public static final Table<Generation> GENERATIONS = new Table<>("generation", Generation.class);

    /** Environment, workload, replica. */
    public static final Table<VolumeLocation> VOLUME_LOCATIONS = new Table<>("home", VolumeLocation.class);

    /** Environment, node. */
    public static final Table<Proxy> PROXIES = new Table<>("proxy", Proxy.class);

    private Tables() {}
}
