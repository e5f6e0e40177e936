package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Swarm;
import dev.slipway.orchestrator.plan.Artifact;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells each node where to ask for an artifact. A node that has a digest may have it for another environment or from
 * another source, and then refuses an unconfirmed pin. So the nodes that fetch such a pin form a tree of their own, and
 * only its root goes to the hub.
 */
final class Swarms {

    private final DesiredState desired;
    private final Environment environment;
    private final Fleet fleet;
    private final Map<String, Swarm> everyone = new HashMap<>();
    private final Map<List<Object>, Swarm> newcomers = new HashMap<>();
    private final Map<String, Swarm> holders = new HashMap<>();

    Swarms(DesiredState desired, Environment environment, Fleet fleet) {
        this.desired = desired;
        this.environment = environment;
        this.fleet = fleet;
    }

    /** The nodes that are worth waiting for. */
    List<String> peers(Workload workload, String node) {
        String sha256 = workload.digest();
        if (sha256 == null) {
            return List.of();
        }
        Swarm swarm = workload.isConfirmed()
                ? everyone.computeIfAbsent(sha256, this::everyoneWith)
                : newcomers.computeIfAbsent(receiptOf(workload), receipt -> newcomersTo(sha256, receipt));
        return swarm.join(node);
    }

    /** The nodes that are worth one question, unless they are among the peers anyway. */
    List<String> holders(Workload workload, String node) {
        String sha256 = workload.digest();
        return sha256 == null || workload.isConfirmed()
                ? List.of()
                : holders.computeIfAbsent(sha256, unused -> new Swarm(fleet, fleet.holdersOf(sha256).stream()))
                        .join(node);
    }

    private Swarm everyoneWith(String sha256) {
        return new Swarm(
                fleet,
                Stream.concat(fleet.holdersOf(sha256).stream(), assigned(sha256).map(Instance::placedNode)));
    }

    private Swarm newcomersTo(String sha256, List<Object> receipt) {
        Set<String> alike = desired.diff().groups().stream()
                .map(Group::workload)
                .filter(workload -> sha256.equals(workload.digest()) && receipt.equals(receiptOf(workload)))
                .map(Workload::name)
                .collect(Collectors.toSet());
        return new Swarm(
                fleet,
                assigned(sha256)
                        .filter(instance -> alike.contains(instance.workload()))
                        .filter(instance ->
                                desired.deploymentId() == null || instance.wasStartedBy(desired.deploymentId()))
                        .map(Instance::placedNode));
    }

    /** Equal for two pinned workloads that earn the same receipt on a node. */
    private static List<Object> receiptOf(Workload workload) {
        Artifact artifact = Objects.requireNonNull(workload.artifact());
        Source source = artifact.source();
        return List.of(
                source.place(), Objects.requireNonNull(source.sha256()), source.mirrors(), artifact.auth() != null);
    }

    private Stream<Instance> assigned(String sha256) {
        return environment.instances().stream()
                .filter(instance ->
                        instance.isAssigned() && sha256.equals(instance.spec().sha256()));
    }
}
