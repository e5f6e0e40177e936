package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Scale;
import dev.slipway.schemas.view.VersionView;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A scale makes no version, except to record a first look-up. It stands until another succeeds or the plan's own replicas change. */
final class AScaleLastsUntilThePlanChanges extends Invariant {

    private final Map<String, Scale> expected = new TreeMap<>();
    private final Set<String> scales = new HashSet<>();
    private Map<String, Workload> inForce = Map.of();

    @Override
    void onRequest(Request request) {
        if (request.getKind() == RequestKind.SCALE) {
            scales.add(request.getId());
        }
    }

    @Override
    void onEnd(DeploymentStatus deployment, World world) {
        if (deployment.getState() != DeploymentState.SUCCEEDED || deployment.getKind() == DeploymentKind.TRANSFER) {
            return;
        }
        VersionView version =
                deployment.getVersion() == null ? null : world.observed.versions.get(deployment.getVersion());
        Map<String, Workload> planned = version == null ? Map.of() : Workloads.byName(version.getPlan());
        expected.values()
                .removeIf(scale -> Optional.ofNullable(planned.get(scale.getWorkload()))
                        .filter(workload -> !workload.getEveryNode() && workload.getReplicas() == scale.getPlanned())
                        .isEmpty());
        if (scales.contains(deployment.getId())) {
            Request request = world.request(deployment.getId()).orElseThrow();
            require(
                    !version.getDeploymentId().equals(deployment.getId())
                            || !isPinned(inForce.get(request.getWorkloadName())),
                    () -> deployment + " has made a version");
            require(
                    request.getReplicas() == 0 || isPinned(planned.get(request.getWorkloadName())),
                    () -> deployment + " runs an artifact that no version records");
            expected.put(
                    request.getWorkloadName(),
                    new Scale(
                            request.getWorkloadName(),
                            request.getReplicas(),
                            planned.get(request.getWorkloadName()).getReplicas()));
            expected.values().removeIf(scale -> scale.getReplicas() == scale.getPlanned());
        }
        inForce = planned;
    }

    private static boolean isPinned(Workload workload) {
        Source source =
                workload.getArtifact() == null ? null : workload.getArtifact().getSource();
        return source == null
                || (source.getSha256() != null
                        && source.getPinState() != PinState.STALE_DIGEST
                        && source.getPinState() != PinState.STALE_REVISION);
    }

    @Override
    void atRest(World world) {
        List<Scale> shown = world.observed.view == null
                ? List.of()
                : world.observed.environment().getScales();
        require(shown.equals(List.copyOf(expected.values())), () -> "expected " + expected + " and found " + shown);
    }
}
