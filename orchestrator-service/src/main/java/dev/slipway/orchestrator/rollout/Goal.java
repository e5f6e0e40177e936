package dev.slipway.orchestrator.rollout;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.status.Role;
import org.jspecify.annotations.Nullable;

/**
 * What a pass works towards. Going forward, going back and keeping a version up are the same work with a different
 * plan and a different answer to a fault.
 *
 * @param plan its unpinned sources are pinned in place as nodes report their digests
 * @param restart a workload whose instances from before {@code firstGeneration} must be replaced
 * @param awaitsLostNodes whether a lost node's instances hold everything up until it is back, as in a deletion
 */
public record Goal(
        Mode mode,
        Plan plan,
        @Nullable String deploymentId,
        @Nullable String restart,
        long firstGeneration,
        boolean awaitsLostNodes) {

    public enum Mode {
        /** A deployment. Nothing old stops until everything new is prepared, and the first fault ends it. */
        FORWARD,
        /** The previous version, after a failure or a cancel. Each instance gets one try, and no job runs. */
        RESTORE,
        /** The current version between deployments, or one that is past undoing. A fault is tried again later. */
        MAINTAIN
    }

    public static Goal restore(Plan previous, String deploymentId) {
        return new Goal(Mode.RESTORE, previous, deploymentId, null, 0, false);
    }

    public static Goal maintain(Plan current) {
        return new Goal(Mode.MAINTAIN, current, null, null, 0, false);
    }

    /** The plan of a deployment that has begun to delete volumes. There is no way back, so no fault ends it. */
    public static Goal purging(Plan reached, String deploymentId) {
        return new Goal(Mode.MAINTAIN, reached, deploymentId, null, 0, false);
    }

    boolean is(Mode other) {
        return mode == other;
    }

    /** How the deployment shows an instance that this goal starts. */
    @Nullable
    Role startedRole() {
        return switch (mode) {
            case FORWARD -> Role.NEW;
            case RESTORE -> Role.RESTORED;
            case MAINTAIN -> null;
        };
    }
}
