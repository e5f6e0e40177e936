package dev.slipway.gateway.artifact;

import org.jspecify.annotations.Nullable;

/**
 * A follower that is not redeployed, because it has had the announced build number or a higher one.
 *
 * @param sequence the highest that it has had
 * @param deploymentId the deployment of that number; null if it has been pruned, or 0.1.0 noted the number
 * @param inForce whether the version in force has the announced build
 * @param rolledBack whether a rollback has followed that deployment, and the announced build is not in force
 * @param held whether a rollback's hold on the artifact stands
 */
record SkippedFollower(
        String environment,
        long sequence,
        @Nullable String deploymentId,
        boolean inForce,
        boolean rolledBack,
        boolean held) {}
