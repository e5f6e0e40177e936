package dev.slipway.orchestrator.history;

import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.status.DeploymentStatus;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notes who has asked for what, in the decision that takes the request up. Gateways note the changes that they make themselves. */
public record Audit(EnvironmentScope scope) {

    public record Entry(
            Instant time,
            String subject,
            String action,
            @Nullable String environment,
            @Nullable String target,
            @Nullable String detail) {}

    public void note(
            String requestId, String subject, String action, @Nullable String target, @Nullable String detail) {
        scope.send(
                Message.Kind.AUDIT, requestId, new Entry(scope.now(), subject, action, scope.name(), target, detail));
    }

    /** Its ID leads to what has come of it. */
    public void note(Deployment deployment) {
        DeploymentStatus.Origin origin = deployment.status().origin();
        Change change = deployment.change();
        String detail = Stream.of(describe(change), change.purge() ? "with purge" : null, origin.message())
                .filter(Objects::nonNull)
                .collect(Collectors.joining("; "));
        note(
                origin.id(),
                origin.actor(),
                "deployment." + Wording.lower(origin.kind()),
                origin.id(),
                detail.isEmpty() ? null : detail);
    }

    private static @Nullable String describe(Change change) {
        if (change instanceof Change.Announce announce) {
            return announce.announcement().name();
        } else if (change instanceof Change.Promote promote) {
            return "from " + promote.promotedFrom().environment() + " "
                    + promote.promotedFrom().version();
        } else if (change instanceof Change.Rollback rollback) {
            return "to version " + rollback.version();
        } else if (change instanceof Change.Restart restart) {
            return restart.workloadName();
        } else if (change instanceof Change.Scale scale) {
            return scale.workloadName() + " to " + scale.replicas();
        }
        return change instanceof Change.CopyData copy ? copy.transfer().describe() : null;
    }
}
