package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a gateway asks of an environment. */
public sealed interface Command {

    /**
     * Becomes a deployment with the request's ID.
     *
     * @param plan that of a {@link Change.Deploy} or a {@link Change.Promote}
     */
    record Submit(Change change, @Nullable Plan plan) implements Command {}

    /** Gets no answer of its own. All the rest get a {@link Verdict}. */
    record Cancel(String deploymentId) implements Command {}

    record DryRun(Change change, @Nullable Plan plan) implements Command {}

    record CreateEnvironment() implements Command {}

    /** The request's ID becomes the session's. */
    record OpenSession() implements Command {}

    record PutPlan(String sessionId, Plan plan) implements Command {}

    record PutWorkload(String sessionId, Workload workload) implements Command {}

    record RemoveWorkload(String sessionId, String workloadName) implements Command {}

    record DiscardSession(String sessionId) implements Command {}

    record AbandonVolume(String workloadName, int replica, String volumeName) implements Command {}

    record PutSecret(String secretName, String sealedSecret) implements Command {}

    record RemoveSecret(String secretName) implements Command {}

    record ResealSecret(String secretName, long version, String sealedSecret) implements Command {}

    record Resume() implements Command {}

    record Approve(String deploymentId, int checkpoint) implements Command {}

    record Lock(String message) implements Command {}

    record Unlock() implements Command {}

    /** The request's ID becomes the run's. */
    record StartRun(
            String workloadName,
            List<String> command,
            @Nullable Duration timeout) implements Command {}

    record CancelRun(String runId) implements Command {}

    /** @param message what it is for */
    record Call(String workloadName, long generation, String ticket, String message) implements Command {}

    /** Of a later release, or without what its kind needs. */
    record Unreadable(String why, boolean holdsSecret) implements Command {}
}
