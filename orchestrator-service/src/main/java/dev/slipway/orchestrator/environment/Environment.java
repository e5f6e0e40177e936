package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** An environment at one moment, as controllers and the reconciler see it. Nothing here changes it. */
public final class Environment {

    private final EnvironmentScope scope;
    private final Header header;
    private final List<Instance> all;
    private final List<Instance> instances;
    private final List<Instance> oneOffs;
    private final VolumeLocations volumes;
    private final List<Proxy> proxies;

    Environment(EnvironmentScope scope) {
        this(scope, scope.work().all(Tables.VOLUME_LOCATIONS.key(scope.name())));
    }

    private Environment(EnvironmentScope scope, List<VolumeLocation> locations) {
        this.scope = scope;
        header = scope.header();
        all = scope.work().all(Tables.INSTANCES.key(header.name()));
        oneOffs = all.stream().filter(Instance::isOneOff).toList();
        instances = oneOffs.isEmpty()
                ? all
                : all.stream().filter(instance -> !instance.isOneOff()).toList();
        proxies = scope.work().all(Tables.PROXIES.key(header.name()));
        volumes = new VolumeLocations(locations);
    }

    /** As it would be if these volumes were on that node. */
    public Environment supposing(VolumeLocation location, String node) {
        return new Environment(
                scope,
                volumes.all().stream()
                        .map(each -> each.equals(location) ? each.movedTo(node) : each)
                        .toList());
    }

    public String name() {
        return header.name();
    }

    /** By the wall clock. */
    public Instant now() {
        return scope.now();
    }

    /** By the clock for timeouts, which stands still while the orchestrator is behind or away. */
    public Instant checkedAt() {
        return header.schedule().checkedAt();
    }

    public long nextGeneration() {
        return header.nextGeneration();
    }

    /** Those of its replicas, oldest first. */
    public List<Instance> instances() {
        return instances;
    }

    /** Those of runs and transfers, which have no part in its health or its rollouts. */
    public List<Instance> oneOffs() {
        return oneOffs;
    }

    public List<Instance> allInstances() {
        return all;
    }

    /** Whether it has that replica's volumes, as its own or mounted. */
    public boolean usesVolumes(Instance instance, String workload, int replica) {
        return (instance.workload().equals(workload)
                        && instance.replica() == replica
                        && !instance.spec().volumes().isEmpty())
                || generationOf(instance).stream()
                        .flatMap(generation -> generation.definition().job().mounts().stream())
                        .anyMatch(mount -> mount.workload().equals(workload) && mount.replica() == replica);
    }

    public VolumeLocations volumes() {
        return volumes;
    }

    /** Sorted by node. */
    public List<Proxy> proxies() {
        return proxies;
    }

    /** The nodes whose changes matter here. */
    public Set<String> nodes() {
        Set<String> nodes = new TreeSet<>();
        all.stream()
                .filter(instance -> instance.node() != null && !instance.is(Phase.ENDED))
                .forEach(instance -> nodes.add(instance.placedNode()));
        volumes.all().forEach(location -> nodes.add(location.node()));
        proxies.forEach(proxy -> nodes.add(proxy.node()));
        return nodes;
    }

    /** Whether a plan with this digest for this workload could be met with no new instance. */
    public boolean hasInstanceOf(String workload, String sha256) {
        return instances.stream()
                .anyMatch(instance -> instance.mayServe()
                        && instance.workload().equals(workload)
                        && sha256.equals(instance.spec().sha256()));
    }

    /** Empty for one that never had a node. */
    public Optional<Generation> generationOf(Instance instance) {
        return scope.work().get(Tables.GENERATIONS.key(name(), instance.generation()));
    }

    /** Whether it is on its node as this type of workload, has run there as this job, or is what the node falls back to. */
    public boolean isOfType(Instance instance, Workload workload) {
        if (instance.run().completed()) {
            return instance.isOf(Definition.of(workload));
        }
        return (instance.isAssigned() || instance.spec().version() != null)
                && generationOf(instance)
                        .filter(generation -> generation.definition().type() == workload.type())
                        .isPresent();
    }

    public Map<String, Long> secretVersions(Set<String> names) {
        return scope.secretVersions(names);
    }
}
