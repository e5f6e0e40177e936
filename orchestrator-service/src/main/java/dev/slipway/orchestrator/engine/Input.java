package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.FleetChange;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.DeploymentStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Everything that can happen to the environments of one partition. */
public sealed interface Input {

    record Requested(Envelope envelope, Command command, long offset) implements Input {}

    /** @param fingerprint a digest of the HTTP request, by which a gateway tells a retry from a reused key */
    record Envelope(
            String id,
            String environment,
            String actor,
            Instant createdAt,
            @Nullable String message,
            @Nullable String fingerprint,
            @Nullable String traceParent) {

        Deployment deploymentOf(Change change) {
            String sessionId = change instanceof Change.DeploySession session ? session.sessionId() : null;
            return Deployment.queued(
                    new DeploymentStatus.Origin(
                            id,
                            environment,
                            change.kind(),
                            actor,
                            message,
                            createdAt,
                            sessionId,
                            change instanceof Change.Promote promote ? promote.promotedFrom() : null),
                    new Deployment.Order(change, fingerprint),
                    traceParent);
        }
    }

    /** @param moreFollow whether another report of its environment is waiting already */
    record Reported(Report report, boolean moreFollow) implements Input {}

    record FleetChanged(FleetChange change) implements Input {}

    record TimerFired(Timer timer) implements Input {}

    /**
     * What a partition sends to itself when an environment's timeouts are due. When it comes back, all input from before then has
     * been read.
     */
    record Echo(String environment, Instant due) implements Input {}

    /** The partition was given a record for the sake of its offset. Nothing follows from it. */
    record Nudged() implements Input {}

    /** Deciding about that one has thrown. As much of it is done as needs no pass. */
    record Failed(Input cause) implements Input {}
}
