package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Fields;
import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Outbox;
import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.store.Phase;
import dev.slipway.schemas.store.StoredDeployment;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredHome;
import dev.slipway.schemas.store.StoredInstance;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** An environment's instances, and every move that one can make from phase to phase. */
public final class Roster {

    private final Ledger ledger;
    private final StoredEnvironment environment;
    private final Instant now;
    private final Map<Long, Instance> instances = new LinkedHashMap<>();
    private final List<Instance> dropped = new ArrayList<>();
    private final Homes homes;
    private int moves;

    public Roster(Ledger ledger, StoredEnvironment environment, Instant now) {
        this.ledger = ledger;
        this.environment = environment;
        this.now = now;
        this.homes = new Homes(ledger, environment.getName());
        ledger.editAll(Tables.INSTANCES.key(environment.getName()))
                .forEach(stored -> instances.put(stored.getGeneration(), new Instance(stored)));
    }

    public int size() {
        return instances.size();
    }

    /** The nodes whose changes matter here. */
    public Set<String> nodes() {
        Set<String> nodes = new TreeSet<>();
        all().stream()
                .filter(instance -> instance.node() != null && !instance.is(Phase.ENDED))
                .forEach(instance -> nodes.add(instance.placedNode()));
        homes.all().forEach(home -> nodes.add(home.getNode()));
        return nodes;
    }

    /** Whether a plan with this digest for this workload could be met with no new instance. */
    public boolean hasInstanceOf(String workload, String sha256) {
        return instances.values().stream()
                .anyMatch(instance -> instance.mayServe()
                        && instance.workload().equals(workload)
                        && sha256.equals(instance.stored.getSha256()));
    }

    /** A new deployment tries again what has been given up on. */
    public void forgiveFailures() {
        all().forEach(instance -> instance.stored.setRetryAt(null));
    }

    /** Writes the assignments that the moves so far have changed. */
    public void send(Outbox outbox) {
        new Assignments(environment.getName(), all(), this::generation).send(outbox, dropped);
    }

    /** A stack is purged before those that it depends on. */
    public void noteDependencies(Plan plan) {
        homes.noteDependencies(plan);
    }

    /** Gives up what is on a node that has been forgotten, so that it is placed anew. */
    public void abandonNode(String node) {
        all().stream()
                .filter(instance -> node.equals(instance.node()) && !instance.is(Phase.ENDED))
                .forEach(this::drop);
        homes.all().stream()
                .filter(home -> home.getNode().equals(node))
                .forEach(home -> homes.remove(home, home.getVolumes()));
    }

    /**
     * Lets the node make it again, or forgets it if the plan has no use for it. No generation makes a volume once it has
     * started, so those that use it are replaced.
     */
    public void abandonVolume(String workload, int replica, String volume, Plan current) {
        StoredHome home = Objects.requireNonNull(homes.of(workload).get(replica));
        if (new Inventory(this, current).unused(home).contains(volume)) {
            homes.remove(home, List.of(volume));
        } else {
            homes.renew(home, volume);
        }
        all().stream()
                .filter(instance -> instance.isAssigned() && instance.uses(home, volume))
                .forEach(this::retire);
    }

    /** Oldest first. A copy, so the caller may move them while it iterates. */
    List<Instance> all() {
        return List.copyOf(instances.values());
    }

    /** Whether it is on its node as this type of workload, or has run there as this job. */
    boolean isInstanceOfType(Instance instance, Workload workload) {
        return ledger.read(generationKey(instance))
                .map(generation -> generation.getDefinition().getType() == workload.getType())
                .orElseGet(() -> instance.stored.getCompleted()
                        && instance.stored.getFingerprint().equals(Fields.fingerprint(workload)));
    }

    /** The present version of each of these secrets that the environment has. */
    Map<String, Long> secretVersions(Set<String> names) {
        Map<String, Long> versions = new TreeMap<>();
        for (String name : names) {
            ledger.read(Tables.SECRETS.key(environment.getName(), name))
                    .filter(secret -> !secret.getRemoved())
                    .ifPresent(secret -> versions.put(name, secret.getVersion()));
        }
        return versions;
    }

    Homes homes() {
        return homes;
    }

    String environment() {
        return environment.getName();
    }

    Instant now() {
        return now;
    }

    /** Grows with each move, which is how a pass knows to look again. */
    int moves() {
        return moves;
    }

    Instance create(Workload workload, String fingerprint, int replica, @Nullable String node) {
        return add(StoredInstance.newBuilder()
                .setWorkload(workload.getName())
                .setReplica(replica)
                .setNode(node)
                .setPhase(Phase.UNPLACED)
                .setFingerprint(fingerprint)
                .setSha256(Plans.digest(workload))
                .setPublishedPorts(Plans.publishedPorts(workload))
                .setVolumes(new ArrayList<>(Volumes.of(workload)))
                .setResources(workload.getResources())
                .setGraceMillis(workload.getUpdate().getGraceMillis())
                .setStallTimeoutMillis(workload.getStallTimeoutMillis())
                .setStopTimeoutMillis(workload.getStopTimeoutMillis()));
    }

    /** Hands these volumes from their home to a generation that only exists to be retired with them. */
    void purge(StoredHome home, Collection<String> volumes, @Nullable String deploymentId) {
        Instance purge = add(StoredInstance.newBuilder()
                .setWorkload(home.getWorkload())
                .setReplica(home.getReplica())
                .setNode(home.getNode())
                .setDeploymentId(deploymentId)
                .setVolumes(new ArrayList<>(volumes))
                .setPurge(true)
                .setDependsOn(home.getDependsOn())
                // Its events are worth showing.
                .setRole(volumes.contains(Volumes.STACK) ? Role.REMOVED : null)
                .setStallTimeoutMillis(Patience.PURGE_MAY_TAKE.toMillis())
                .setRan(true));
        move(purge, Phase.RETIRED);
        homes.remove(home, volumes);
    }

    /** What could not be deleted is remembered again, so that the next purge has another try. */
    void giveUpPurge(Instance purge) {
        homes.restore(purge);
        move(purge, Phase.ENDED);
    }

    void attribute(Instance instance, @Nullable String deploymentId, @Nullable Role role) {
        instance.stored.setDeploymentId(deploymentId);
        instance.stored.setRole(role);
    }

    /** Has placement pass these nodes over, until it has found nothing else for a while. */
    void avoid(Instance instance, List<String> nodes) {
        instance.stored.setRefusedBy(nodes);
        instance.stored.setRefusedAt(now);
    }

    void prepare(Instance instance, String node, Workload definition, List<String> peers, List<String> holders) {
        Map<String, Long> secretVersions = secretVersions(SecretNames.all(definition));
        instance.stored.setNode(node);
        instance.stored.setHeldSecrets(SecretUses.heldBy(definition, secretVersions));
        ledger.put(
                generationKey(instance),
                new Generation(
                        instance.generation(),
                        instance.stored.getDeploymentId(),
                        Intent.PREPARE,
                        definition,
                        Map.of(),
                        Map.of(),
                        peers,
                        traceParent(instance),
                        now,
                        List.of(),
                        holders,
                        secretVersions,
                        null));
        move(instance, Phase.PREPARE);
    }

    private @Nullable String traceParent(Instance instance) {
        return Optional.ofNullable(instance.stored.getDeploymentId())
                .flatMap(id -> ledger.read(Tables.DEPLOYMENTS.key(environment.getName(), id)))
                .map(StoredDeployment::getTraceParent)
                .orElse(null);
    }

    /** Gives the instance that looked a source up the digest that it found. */
    void pin(Instance instance, Workload pinned) {
        instance.stored.setFingerprint(Fields.fingerprint(pinned));
        instance.stored.setSha256(Plans.digest(pinned));
        ledger.edit(generationKey(instance)).ifPresent(generation -> generation.setDefinition(pinned));
        resend(instance);
    }

    void run(
            Instance instance,
            Map<String, Map<String, String>> upstreams,
            Map<String, String> upstreamNodes,
            Map<String, Integer> preferredPorts) {
        Generation generation = ledger.edit(generationKey(instance)).orElseThrow();
        generation.setIntent(Intent.RUN);
        generation.setPreferredPorts(preferredPorts);
        setUpstreams(instance, upstreams);
        instance.stored.setUpstreamNodes(upstreamNodes);
        instance.stored.setRan(true);
        homes.settle(instance);
        move(instance, Phase.RUN);
    }

    void setUpstreams(Instance instance, Map<String, Map<String, String>> upstreams) {
        ledger.edit(generationKey(instance)).orElseThrow().setUpstreams(upstreams);
        instance.stored.setUpstreams(upstreams);
        resend(instance);
    }

    /** Takes its addresses out of service. It is retired once its grace period is over. */
    void withdraw(Instance instance) {
        instance.stored.setSince(now);
        instance.stored.setPhase(Phase.WITHDRAWN);
        moves++;
    }

    void reinstate(Instance instance) {
        instance.stored.setPhase(Phase.RUN);
        moves++;
    }

    void retire(Instance instance) {
        ledger.delete(generationKey(instance));
        if (instance.is(Phase.UNPLACED)) {
            instance.stored.setPhase(Phase.ENDED);
            moves++;
        } else {
            move(instance, Phase.RETIRED);
        }
    }

    void resend(Instance instance) {
        instance.stored.setUnsent(true);
        instance.stored.setContactAt(now);
    }

    void drop(Instance instance) {
        ledger.delete(generationKey(instance));
        ledger.delete(Tables.INSTANCES.key(environment.getName(), instance.generation()));
        instances.remove(instance.generation());
        dropped.add(instance);
        moves++;
    }

    private Generation generation(Instance instance) {
        Generation generation = ledger.read(generationKey(instance)).orElseThrow();
        List<String> fresh = homes.newVolumesOf(instance);
        return fresh.isEmpty()
                ? generation
                : Generation.newBuilder(generation).setNewVolumes(fresh).build();
    }

    private Instance add(StoredInstance.Builder builder) {
        long generation = environment.getNextGeneration();
        environment.setNextGeneration(generation + 1);
        StoredInstance stored = builder.setGeneration(generation).setSince(now).build();
        var instance = new Instance(ledger.put(Tables.INSTANCES.key(environment.getName(), generation), stored));
        instances.put(generation, instance);
        moves++;
        return instance;
    }

    private void move(Instance instance, Phase phase) {
        instance.stored.setPhase(phase);
        instance.stored.setUnanswered(0);
        resend(instance);
        moves++;
    }

    private StoreKey<Generation> generationKey(Instance instance) {
        return Tables.GENERATIONS.key(environment.getName(), instance.generation());
    }
}
