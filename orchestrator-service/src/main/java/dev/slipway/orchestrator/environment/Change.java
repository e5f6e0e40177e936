package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.Transfer;
import dev.slipway.orchestrator.status.VersionRef;
import org.jspecify.annotations.Nullable;

/** What a deployment is asked to do. */
public sealed interface Change {

    DeploymentKind kind();

    /** Whether it deletes the volumes that its outcome has no use for. */
    default boolean purge() {
        return false;
    }

    /** Whether it runs no job, and makes no version unless it is the first to look an artifact up. */
    default boolean keepsThePlan() {
        return false;
    }

    /** Whether it awaits approval once everything is downloaded and verified. */
    default boolean prepare() {
        return false;
    }

    /**
     * Its plan is stored apart.
     *
     * @param baseVersion the version at which the environment must be when its turn comes
     * @param refresh whether unpinned sources of workloads that hold data are looked up too
     */
    record Deploy(@Nullable Long baseVersion, boolean refresh, boolean purge, boolean prepare) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.DEPLOY;
        }
    }

    record DeploySession(String sessionId, boolean refresh, boolean purge, boolean prepare) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.DEPLOY;
        }
    }

    record Announce(Announcement announcement) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.ARTIFACT;
        }
    }

    /** That version's builds are stored apart, as a plan. */
    record Promote(VersionRef promotedFrom, boolean prepare) implements Change {
        @Override
        public DeploymentKind kind() {
            return DeploymentKind.PROMOTION;
        }
    }

    record Rollback(long version, @Nullable Long baseVersion, boolean runJobs, boolean purge) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.ROLLBACK;
        }
    }

    record Restart(String workloadName) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.RESTART;
        }
    }

    record Scale(String workloadName, int replicas) implements Change {
        @Override
        public DeploymentKind kind() {
            return DeploymentKind.SCALE;
        }

        @Override
        public boolean keepsThePlan() {
            return true;
        }
    }

    record CopyData(Transfer transfer) implements Change {
        @Override
        public DeploymentKind kind() {
            return DeploymentKind.TRANSFER;
        }

        @Override
        public boolean keepsThePlan() {
            return true;
        }
    }

    /** @param abandon whether it goes on without lost nodes */
    record Delete(boolean abandon, boolean purge) implements Change {

        @Override
        public DeploymentKind kind() {
            return DeploymentKind.DELETE;
        }
    }
}
