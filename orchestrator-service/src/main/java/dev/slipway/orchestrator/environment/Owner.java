package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.Role;
import org.jspecify.annotations.Nullable;

/**
 * The last deployment to act on an instance.
 *
 * @param role as what that one shows it; null hides it
 */
public record Owner(@Nullable String deploymentId, @Nullable Role role) {

    public static final Owner NOBODY = new Owner(null, null);

    public Owner hidden() {
        return new Owner(deploymentId, null);
    }
}
