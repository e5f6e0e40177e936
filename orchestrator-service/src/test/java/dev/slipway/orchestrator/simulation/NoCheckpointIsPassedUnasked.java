package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.Checkpoint;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.view.EventView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A checkpoint is passed only by an approval or at the end of its bake. Before the first, a deployment that prepares has
 * started nothing new, and one with a canary has stopped nothing of that workload.
 */
final class NoCheckpointIsPassedUnasked extends Invariant {
    private final Map<String, DeploymentStatus> last = new HashMap<>();
    private final Set<List<Object>> approvals = new HashSet<>();

    @Override
    void onRequest(Request request) {
        if (request.getKind() == RequestKind.APPROVE) {
            approvals.add(List.of(request.getDeploymentId(), request.getCheckpoint()));
        }
    }

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        DeploymentStatus before = last.put(deployment.getId(), deployment);
        if (before != null && deployment.getCheckpointsPassed() > before.getCheckpointsPassed()) {
            Checkpoint checkpoint = before.getCheckpoint();
            boolean baked = before.getAwaiting() != Awaiting.APPROVAL || lacksOnlyEvidence(before, world);
            require(
                    approvals.contains(List.of(deployment.getId(), before.getCheckpointsPassed() + 1))
                            || (baked
                                    && (checkpoint == null
                                            || checkpoint.getBakeEndsAt() == null
                                            || !world.cluster.now.isBefore(checkpoint.getBakeEndsAt()))),
                    () -> "nobody let it pass: " + before);
        }
    }

    /** Whether it has last said that more requests, or a node's return, would do in place of an approval. */
    private static boolean lacksOnlyEvidence(DeploymentStatus deployment, World world) {
        return world.observed.events.values().stream()
                .filter(event -> event.getDeploymentId().equals(deployment.getId())
                        && String.valueOf(event.getMessage()).contains(" approval"))
                .max(Comparator.comparing(EventView::getSequence))
                .filter(event -> event.getMessage().endsWith("or for approval"))
                .isPresent();
    }

    @Override
    void afterDecision(World world) {
        Map<String, Workload> inForce = Workloads.byName(world.observed.current());
        for (Generation generation : world.observed.wanted()) {
            DeploymentStatus deployment = world.deployment(generation.getDeploymentId());
            if (deployment == null
                    || deployment.getState() != DeploymentState.RUNNING
                    || deployment.getError() != null
                    || deployment.getCheckpointsPassed() > 0
                    || generation.getIntent() != Intent.RUN) {
                continue;
            }
            Workload next = generation.getDefinition();
            Workload old = inForce.get(next.getName());
            if (old == null || !Workloads.fingerprint(old).equals(Workloads.fingerprint(next))) {
                Request request = world.request(deployment.getId()).orElse(null);
                require(
                        request == null || !request.getPrepare(),
                        () -> "generation " + generation.getNumber() + " runs, and nobody has approved " + deployment);
                if (old != null
                        && next.getUpdate().getCanary() != null
                        && (request == null || request.getKind() != RequestKind.ROLLBACK)) {
                    checkCanary(deployment, next, world);
                }
            }
        }
    }

    private void checkCanary(DeploymentStatus deployment, Workload next, World world) {
        require(deployment.getCheckpoint() != null, () -> "it has a canary and no checkpoint: " + deployment);
        Canary canary = next.getUpdate().getCanary();
        long started = deployment.getInstances().stream()
                .filter(row -> row.getWorkload().equals(next.getName())
                        && row.getRole() == Role.NEW
                        && !row.getAddresses().isEmpty())
                .map(row -> row.getReplica())
                .distinct()
                .count();
        // One on a node that is away gives its place to another.
        require(
                canary.getReplicas() == null
                        || started <= canary.getReplicas()
                        || next.getEveryNode()
                        || next.getNode() != null,
                () -> "more have started than its canary has: " + deployment);
    }
}
