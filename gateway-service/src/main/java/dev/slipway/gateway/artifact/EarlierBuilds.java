package dev.slipway.gateway.artifact;

import dev.slipway.gateway.view.Deployments;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.plan.BuildNumbers;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.LastBuild;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Tells whether an announced build number is new to an environment, and if not, what became of the highest one. */
@Component
final class EarlierBuilds {

    /** @param pending whether the orchestrator has yet to reach it */
    private record Build(long sequence, @Nullable String deploymentId, boolean pending) {}

    private final Environments environments;
    private final Deployments deployments;

    EarlierBuilds(Environments environments, Deployments deployments) {
        this.environments = environments;
        this.deployments = deployments;
    }

    /** Empty if the announcement is news to the environment. */
    Optional<SkippedFollower> whySkipped(String environment, Announcement announcement) {
        Long sequence = announcement.getSequence();
        if (sequence == null) {
            return Optional.empty();
        }
        // Read in this order, a request cannot slip from one table to the other unseen.
        List<Request> pending = environments.pending(environment);
        EnvironmentView view = environments.get(environment);
        // Of two with one number, the first counts.
        return Stream.concat(noted(view, announcement), requested(pending, announcement))
                .reduce((first, later) -> later.sequence() > first.sequence() ? later : first)
                .filter(highest -> highest.sequence() >= sequence)
                .map(highest -> describe(view, highest, announcement));
    }

    private static Stream<Build> noted(EnvironmentView view, Announcement announcement) {
        String job = announcement.getJob();
        return view.getFollows().stream()
                .filter(artifact -> artifact.getName().equals(announcement.getName()))
                .flatMap(artifact -> BuildNumbers.highest(artifact, announcement).stream()
                        .map(sequence -> new Build(sequence, deploymentOf(artifact, job), false)));
    }

    private static @Nullable String deploymentOf(Following artifact, @Nullable String job) {
        return job == null
                ? artifact.getDeploymentId()
                : artifact.getLastBuilds().stream()
                        .filter(last -> last.getJob().equals(job))
                        .findFirst()
                        .map(LastBuild::getDeploymentId)
                        .orElse(null);
    }

    private static Stream<Build> requested(List<Request> pending, Announcement announcement) {
        return pending.stream()
                .flatMap(request -> Stream.ofNullable(request.getAnnouncement())
                        .filter(earlier -> earlier.getName().equals(announcement.getName()))
                        .filter(earlier -> Objects.equals(earlier.getJob(), announcement.getJob()))
                        .flatMap(earlier -> Stream.ofNullable(earlier.getSequence()))
                        .map(sequence -> new Build(sequence, request.getId(), true)));
    }

    private SkippedFollower describe(EnvironmentView view, Build highest, Announcement announcement) {
        String environment = view.getStatus().getName();
        Optional<DeploymentStatus> deployment = Optional.ofNullable(highest.deploymentId())
                .flatMap(deployments::find)
                .map(DeploymentView::getStatus);
        boolean inForce = isInForce(view, announcement);
        boolean rolledBack = !inForce
                && deployment
                        .filter(status -> status.getState() == DeploymentState.SUCCEEDED)
                        .map(DeploymentStatus::getVersion)
                        .filter(version -> environments.wasRolledBackAfter(environment, version))
                        .isPresent();
        // A higher number lifts the hold as soon as the orchestrator reaches it.
        boolean held = !highest.pending()
                && view.getStatus().getHolds().stream()
                        .anyMatch(hold -> hold.getArtifact().equals(announcement.getName()));
        return new SkippedFollower(
                environment,
                highest.sequence(),
                deployment.map(DeploymentStatus::getId).orElse(null),
                inForce,
                rolledBack,
                held);
    }

    private boolean isInForce(EnvironmentView view, Announcement announcement) {
        EnvironmentStatus status = view.getStatus();
        return view.getDeployed()
                && environments.version(status.getName(), status.getVersion()).stream()
                        .flatMap(version -> version.getPlan().getWorkloads().stream())
                        .flatMap(workload -> Stream.ofNullable(workload.getArtifact()))
                        .filter(artifact -> announcement.getName().equals(artifact.getFollow()))
                        .anyMatch(artifact -> isSameBuild(announcement.getSource(), artifact.getSource()));
    }

    /** A version pins every source, so only the announced one can lack a pin. */
    private static boolean isSameBuild(Source announced, Source deployed) {
        if (announced.getRevision() != null) {
            return announced.getRevision().equals(deployed.getRevision());
        }
        return announced.getSha256() != null
                ? announced.getSha256().equals(deployed.getSha256())
                : announced.getLocation().equals(deployed.getLocation());
    }
}
