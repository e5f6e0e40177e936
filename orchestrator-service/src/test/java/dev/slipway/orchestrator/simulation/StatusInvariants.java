package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.OpenSession;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What users are promised about states, versions and sessions. */
final class StatusInvariants {

    private StatusInvariants() {}

    private static List<DeploymentStatus> running(World world) {
        return world.observed.deployments.values().stream()
                .filter(deployment -> deployment.getStartedAt() != null && !EndStates.contains(deployment.getState()))
                .toList();
    }

    static final class StatusFollowsLastOutcome extends Invariant {
        private final TreeMap<Integer, EnvironmentState> outcomes =
                new TreeMap<>(Map.of(-1, EnvironmentState.NEVER_DEPLOYED));

        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            if (deployment.getKind() == DeploymentKind.TRANSFER) {
                return;
            }
            boolean deletion = deployment.getKind() == DeploymentKind.DELETE;
            if (deployment.getState() == DeploymentState.SUCCEEDED) {
                outcomes.put(
                        world.ordinalOf(deployment.getId()),
                        deletion ? EnvironmentState.DELETED : EnvironmentState.DEPLOYED);
            } else if (deployment.getState() == DeploymentState.FAILED) {
                outcomes.put(
                        world.ordinalOf(deployment.getId()),
                        deletion ? EnvironmentState.DELETE_FAILURE : EnvironmentState.DEPLOY_FAILURE);
            }
        }

        @Override
        void afterDecision(World world) {
            if (world.observed.view == null) {
                outcomes.tailMap(0).clear();
                return;
            }
            EnvironmentState expected = running(world).stream()
                    .findFirst()
                    .map(deployment -> deployment.getKind() == DeploymentKind.DELETE
                            ? EnvironmentState.DELETING
                            : EnvironmentState.DEPLOYING)
                    .orElse(outcomes.lastEntry().getValue());
            EnvironmentState found = world.observed.environment().getStatus();
            require(found == expected, () -> "expected " + expected + " and found " + found);
        }
    }

    static final class AnEndStateNeverChanges extends Invariant {
        private static final Map<DeploymentState, Set<DeploymentState>> NEXT = Map.of(
                DeploymentState.QUEUED, EnumSet.allOf(DeploymentState.class),
                DeploymentState.RUNNING,
                        EnumSet.of(
                                DeploymentState.RUNNING,
                                DeploymentState.CANCELLING,
                                DeploymentState.SUCCEEDED,
                                DeploymentState.FAILED,
                                DeploymentState.CANCELLED),
                DeploymentState.CANCELLING, EnumSet.of(DeploymentState.CANCELLING, DeploymentState.CANCELLED));

        private final Map<String, DeploymentStatus> last = new HashMap<>();

        @Override
        void onDeployment(DeploymentStatus deployment, World world) {
            DeploymentStatus before = last.put(deployment.getId(), deployment);
            if (before != null) {
                require(
                        NEXT.getOrDefault(before.getState(), Set.of()).contains(deployment.getState()),
                        () -> before + " became " + deployment);
                require(
                        deployment.getRevision() > before.getRevision()
                                && deployment.getPercent() >= before.getPercent(),
                        () -> before + " went back to " + deployment);
            }
        }
    }

    static final class VersionsOnlyGrow extends Invariant {
        private final Set<String> succeeded = new HashSet<>();
        private long version;

        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            if (deployment.getState() == DeploymentState.SUCCEEDED) {
                succeeded.add(deployment.getId());
            }
        }

        @Override
        void afterDecision(World world) {
            long found = world.observed.view == null
                    ? 0
                    : world.observed.environment().getVersion();
            if (found == 0 && world.observed.versions.isEmpty()) {
                // It has had none, or has been pruned. The next one goes on counting.
                return;
            }
            require(found >= version, () -> version + " became " + found);
            while (version < found) {
                var made = world.observed.versions.get(++version);
                require(
                        made != null && succeeded.remove(made.getDeploymentId()),
                        () -> "version " + version + " has no success of its own");
            }
        }
    }

    static final class OneDeploymentAtATimeInOrder extends Invariant {
        @Override
        void afterDecision(World world) {
            List<DeploymentStatus> running = running(world);
            List<DeploymentStatus> queued = world.observed.deployments.values().stream()
                    .filter(deployment -> deployment.getState() == DeploymentState.QUEUED)
                    .toList();
            require(
                    running.size() == 1
                            || (running.isEmpty()
                                    && queued.stream().allMatch(held -> held.getAwaiting() == Awaiting.UNLOCK)),
                    () -> running + " run, and " + queued + " wait");
            for (int i = 0; i < queued.size(); i++) {
                require(
                        queued.get(i).getQueuePosition() == i + 1
                                && (running.isEmpty()
                                        || world.ordinalOf(queued.get(i).getId())
                                                > world.ordinalOf(running.get(0).getId())),
                        () -> "the queue is " + queued);
            }
        }
    }

    static final class AnEndComesAfterItsEffects extends Invariant {
        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            var environment = world.observed.environment();
            boolean busy = environment.getStatus() == EnvironmentState.DEPLOYING
                    || environment.getStatus() == EnvironmentState.DELETING;
            require(
                    !(busy && isLast(deployment, world)),
                    () -> deployment.getId() + " has ended, and the environment is " + environment.getStatus());
            require(
                    deployment.getVersion() == null || deployment.getVersion() <= environment.getVersion(),
                    () -> "the version comes after " + deployment);
            SessionView session = world.observed.sessions.get(deployment.getSessionId());
            require(
                    session == null
                            || session.getState() != SessionState.DEPLOYING
                            || !deployment.getId().equals(session.getLastDeploymentId()),
                    () -> session + " is still deploying");
        }
    }

    static final class DirtyFollowsOpenSessions extends Invariant {
        @Override
        void afterDecision(World world) {
            if (world.observed.view == null) {
                return;
            }
            var environment = world.observed.environment();
            Set<OpenSession> open = world.observed.sessions.values().stream()
                    .filter(session ->
                            session.getState() != SessionState.DEPLOYED && session.getState() != SessionState.DISCARDED)
                    .map(session -> new OpenSession(session.getId(), session.getOwner(), session.getDirty()))
                    .collect(Collectors.toSet());
            require(
                    open.equals(new HashSet<>(environment.getOpenSessions())),
                    () -> open + " are open, and it lists " + environment.getOpenSessions());
            require(
                    environment.getDirty() == open.stream().anyMatch(OpenSession::getDirty),
                    () -> "dirty does not follow " + open);
        }
    }

    static final class EveryAcceptedDeploymentEnds extends Invariant {
        private static final Set<RequestKind> DEPLOYING = EnumSet.of(
                RequestKind.DEPLOY,
                RequestKind.DEPLOY_SESSION,
                RequestKind.ANNOUNCE,
                RequestKind.ROLLBACK,
                RequestKind.RESTART,
                RequestKind.DELETE,
                RequestKind.PROMOTE,
                RequestKind.SCALE,
                RequestKind.TRANSFER);

        @Override
        void atRest(World world) {
            for (Request request : world.recentRequests()) {
                if (DEPLOYING.contains(request.getKind()) && !request.getDryRun()) {
                    DeploymentStatus deployment = world.deployment(request.getId());
                    require(
                            deployment != null && EndStates.contains(deployment.getState()),
                            () -> request.getId() + " is " + deployment);
                } else if (request.getKind() != RequestKind.CANCEL) {
                    require(world.observed.verdicts.containsKey(request.getId()), () -> request + " has no verdict");
                }
            }
        }
    }
}
