package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.deployment.Preview;
import dev.slipway.orchestrator.status.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request that makes no deployment.
 *
 * @param refusal null when it was done
 * @param created whether the environment or the secret was new
 * @param deploymentIds of the builds that were held
 */
public record Verdict(
        String requestId,
        @Nullable String fingerprint,
        @Nullable Refusal refusal,
        boolean created,
        @Nullable Preview preview,
        List<String> deploymentIds) {

    static Verdict done(Input.Envelope request) {
        return new Verdict(request.id(), request.fingerprint(), null, false, null, List.of());
    }

    Verdict withRefusal(@Nullable Refusal refusal) {
        return new Verdict(requestId, fingerprint, refusal, created, preview, deploymentIds);
    }

    Verdict withCreated(boolean created) {
        return new Verdict(requestId, fingerprint, refusal, created, preview, deploymentIds);
    }

    Verdict withPreview(@Nullable Preview preview) {
        return new Verdict(requestId, fingerprint, refusal, created, preview, deploymentIds);
    }

    Verdict withDeploymentIds(List<String> deploymentIds) {
        return new Verdict(requestId, fingerprint, refusal, created, preview, deploymentIds);
    }
}
