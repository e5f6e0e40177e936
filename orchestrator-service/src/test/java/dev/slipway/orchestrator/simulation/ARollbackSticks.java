package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.view.View;
import java.util.HashSet;
import java.util.Set;

/** After a rollback, an announcement without a number brings back no build of a kept version, until someone resumes. */
final class ARollbackSticks extends Invariant {

    private final Set<String> started = new HashSet<>();
    private int lastRollback = -1;
    private boolean held;

    @Override
    void afterOutput(Output output, World world) {
        super.afterOutput(output, world);
        if (output.value() instanceof View view
                && view.getEnvironment() != null
                && view.getEnvironment().getFollows().isEmpty()) {
            held = false;
        }
    }

    @Override
    void onRequest(Request request) {
        held &= request.getKind() != RequestKind.RESUME;
    }

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (deployment.getKind() == DeploymentKind.ARTIFACT
                && deployment.getStartedAt() != null
                && started.add(deployment.getId())) {
            Announcement announced = world.request(deployment.getId())
                    .map(Request::getAnnouncement)
                    .orElse(null);
            boolean seen = announced != null
                    && announced.getSequence() == null
                    && world.observed.versions.values().stream()
                            .filter(version -> version.getVersion() <= lastRollback)
                            .flatMap(version -> version.getPlan().getWorkloads().stream())
                            .anyMatch(workload -> announced
                                    .getSource()
                                    .getSha256()
                                    .equals(workload.getArtifact().getSource().getSha256()));
            require(!held || !seen, () -> deployment.getId() + " deploys " + announced);
            held = false;
        } else if (deployment.getState() == DeploymentState.SUCCEEDED && deployment.getVersion() != null) {
            boolean follows = world.observed.versions.get(deployment.getVersion()).getPlan().getWorkloads().stream()
                    .anyMatch(workload -> workload.getArtifact().getFollow() != null);
            held = follows && (held || deployment.getKind() == DeploymentKind.ROLLBACK);
            lastRollback = deployment.getKind() == DeploymentKind.ROLLBACK
                    ? deployment.getVersion().intValue()
                    : lastRollback;
        } else if (deployment.getState() == DeploymentState.SUCCEEDED) {
            held = false;
        }
    }
}
