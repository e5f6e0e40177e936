package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.schemas.plan.StableAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a replica up on a definition that has worked, for as long as it cannot have the one that it should. */
public final class StandIns {

    private final InstanceDiff diff;
    private final Environment environment;
    private final Fleet fleet;
    private final Map<String, List<Instance>> byWorkload;
    private final Map<String, UpstreamOffers> offers = new HashMap<>();

    /**
     * What one replica of the version in force needs during a deployment.
     *
     * @param slot null if it is up
     * @param replaced instances whose place a stand-in has taken
     */
    public record Repair(@Nullable Slot slot, List<Instance> replaced) {}

    /** @param diff against what the environment is on its way to */
    public StandIns(InstanceDiff diff, Environment environment, Fleet fleet) {
        this.diff = diff;
        this.environment = environment;
        this.fleet = fleet;
        this.byWorkload = environment.instances().stream()
                .filter(instance -> !instance.spec().purge())
                .collect(Collectors.groupingBy(Instance::workload));
    }

    /** For a slot that has been given up on: what ran there before, if that was stopped to make way. */
    public Optional<Slot> fallBack(Slot slot) {
        if (slot.others().anyMatch(member -> member.isUp() && member.spec().version() != null)) {
            return Optional.empty();
        }
        return slot.fallback()
                .flatMap(worked -> environment.generationOf(worked).flatMap(generation -> {
                    var definition = new Definition(
                            generation.definition(), worked.spec().fingerprint());
                    return standIn(definition, new Layout.Position(slot.replica(), worked.node(), slot.members()));
                }));
    }

    /** For each replica of a workload that can move. Those that the deployment has begun to replace are left to it. */
    public Map<Integer, Repair> repair(Definition inForce, String deploymentId) {
        Map<Integer, List<Instance>> byReplica =
                instancesOf(inForce.workload().name()).stream().collect(Collectors.groupingBy(Instance::replica));
        Map<Integer, Repair> repairs = new TreeMap<>();
        for (int replica = 0; replica < inForce.workload().replicas(); replica++) {
            List<Instance> members = byReplica.getOrDefault(replica, List.of());
            List<Instance> cameUp = members.stream()
                    .filter(member -> member.wasEstablished() && member.isOf(inForce))
                    .toList();
            Instance last = cameUp.isEmpty() ? null : cameUp.get(cameUp.size() - 1);
            if (members.stream().anyMatch(member -> member.wasStartedBy(deploymentId) && member.isRunning())
                    || (last != null && last.wasStoppedBy(deploymentId))) {
                continue;
            }
            if (last == null
                    || !last.isRunning()
                    || fleet.isTimedOut(last.node())
                    || isStranded(last, inForce.workload())) {
                repairs.put(
                        replica,
                        new Repair(
                                standIn(inForce, new Layout.Position(replica, null, members))
                                        .orElse(null),
                                List.of()));
            } else if (cameUp.size() > 1) {
                repairs.put(replica, new Repair(null, cameUp.subList(0, cameUp.size() - 1)));
            }
        }
        return repairs;
    }

    private Optional<Slot> standIn(Definition definition, Layout.Position position) {
        if (position.members().stream().anyMatch(member -> Group.forbidsRetry(member, definition, environment.now()))) {
            return Optional.empty();
        }
        Instance candidate = position.members().stream()
                .filter(member -> member.isLive() && !member.isUp() && member.isOf(definition))
                .findFirst()
                .orElse(null);
        return Optional.of(new Slot(
                definition,
                upstreamsOf(definition.workload()),
                position,
                new Slot.Assessment(Slot.State.OPEN, null, candidate, true),
                Restraint.NONE));
    }

    /** Whatever serves now, of any version. A dependency is awaited only if it has had addresses and has none. */
    Upstreams upstreamsOf(Workload workload) {
        List<Upstreams.Dependency> dependencies = workload.dependsOn().stream()
                .map(name -> new Upstreams.Dependency(
                        name,
                        Stream.concat(
                                        serving(name).flatMap(instance -> instance.spec().publishedPorts().stream()),
                                        stablePortsOf(name).values().stream())
                                .toList(),
                        offersOf(name),
                        false,
                        false))
                .toList();
        String awaited = workload.dependsOn().stream()
                .filter(name -> offersOf(name).isEmpty()
                        && instancesOf(name).stream()
                                .anyMatch(instance -> instance.wasEstablished()
                                        && !instance.addresses().isEmpty()))
                .findFirst()
                .orElse(null);
        return new Upstreams(workload, dependencies, awaited);
    }

    /** Whether a dependency has been lost with its node, and now answers at another address. */
    private boolean isStranded(Instance instance, Workload workload) {
        return workload.isToldAddresses()
                && instance.run().upstreams().entrySet().stream()
                        .filter(upstream ->
                                !upstream.getValue().values().stream().allMatch(StableAddress::isOne))
                        .anyMatch(upstream -> !offersOf(upstream.getKey()).isEmpty()
                                && !offersOf(upstream.getKey()).includeUpstreamOf(instance, upstream.getKey())
                                && isGone(instance.run().upstreamNodes().get(upstream.getKey())));
    }

    private boolean isGone(@Nullable String node) {
        return fleet.find(node).isEmpty() || fleet.isTimedOut(node);
    }

    private UpstreamOffers offersOf(String workload) {
        return offers.computeIfAbsent(workload, name -> new UpstreamOffers(serving(name), stablePortsOf(name), fleet));
    }

    private Map<String, Integer> stablePortsOf(String workload) {
        return diff.group(workload).map(group -> group.workload().stablePorts()).orElse(Map.of());
    }

    private Stream<Instance> serving(String workload) {
        return instancesOf(workload).stream()
                .filter(instance ->
                        instance.is(Phase.RUN) && instance.hasArrived() && !fleet.isTimedOut(instance.node()));
    }

    private List<Instance> instancesOf(String workload) {
        return byWorkload.getOrDefault(workload, List.of());
    }
}
