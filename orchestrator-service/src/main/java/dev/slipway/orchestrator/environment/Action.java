package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to an environment's instances or volumes. Whoever decides on it only returns it, for the {@link Applier}. */
public sealed interface Action {

    /** @param instance with the environment's next generation */
    record Create(Instance instance) implements Action {}

    record Attribute(long generation, Owner owner) implements Action {}

    /**
     * It goes on waiting for a node.
     *
     * @param node the only one that will do, if any
     * @param refusedBy the nodes that are still passed over
     */
    record Wait(long generation, @Nullable String node, List<String> refusedBy) implements Action {}

    /** Its wait for a node counts from then. */
    record CountWaitFrom(long generation, Instant since) implements Action {}

    record Prepare(
            long generation,
            String node,
            Workload definition,
            Generation.Peers peers,
            Generation.@Nullable Errand errand)
            implements Action {}

    /** A scheduled job that has been prepared is all that a deployment asks for. */
    record LeaveToItsSchedule(long generation) implements Action {}

    /** Has its node restart it, unless it recovers first. The order stands until then. */
    record Heal(long generation, Instant until, int heals) implements Action {}

    /** Gives the instance that looked a source up the digest that it found. */
    record Pin(long generation, Workload pinned) implements Action {}

    record Start(
            long generation,
            Map<String, Map<String, String>> upstreams,
            Map<String, String> upstreamNodes,
            Map<String, Integer> preferredPorts,
            Duration probation)
            implements Action {}

    /** Tells a running guest's node of addresses. */
    record Connect(long generation, Map<String, Map<String, String>> upstreams) implements Action {}

    record Brief(long generation, Briefing briefing) implements Action {}

    /** Takes its addresses out of service. It is retired once its grace period is over. */
    record Withdraw(long generation) implements Action {}

    record Reinstate(long generation) implements Action {}

    record Retire(long generation) implements Action {}

    /** Notes the failure, and stops nothing. */
    record Fail(long generation, Failure failure, @Nullable Instant retryAt) implements Action {}

    /** Lets its definition be tried again. */
    record Forgive(long generation) implements Action {}

    /** Notes which version an outdated instance is of. */
    record Label(long generation, long version) implements Action {}

    /** Its workload's {@code update} has changed, which restarts nothing. */
    record Retime(long generation, Duration grace, Duration drain) implements Action {}

    /** A restart has ended without it, so it is replaced when its node is back. */
    record MissRestart(long generation) implements Action {}

    /** Repeats its assignment, which its node answers with how it is. */
    record Ask(long generation, int unanswered) implements Action {}

    /** Its node could not have answered, so the questions so far do not count. */
    record ExcuseSilence(long generation) implements Action {}

    /** Forgets it. Its node removes whatever it still has of it, without a word. */
    record Drop(long generation) implements Action {}

    /** For one that is no longer wanted, so that nothing of its plan is kept. */
    record ForgetDefinition(long generation) implements Action {}

    /** Has the node delete these volumes. */
    record Purge(
            VolumeLocation location,
            List<String> volumes,
            @Nullable String deploymentId) implements Action {}

    /** What could not be deleted is remembered again, so that the next purge has another try. */
    record GiveUpPurge(long generation) implements Action {}

    /** Takes these off the books, and deletes nothing. */
    record ForgetVolumes(VolumeLocation location, List<String> volumes) implements Action {}

    /** Hands them to another workload on their node. */
    record Rename(VolumeLocation location, String workload) implements Action {}

    /** They have been copied to that node. The one that had them deletes them. */
    record Relocate(VolumeLocation location, String node, String deploymentId) implements Action {}

    /** Lets the node make it again. */
    record RenewVolume(VolumeLocation location, String volume) implements Action {}

    /** A stack may be purged long after the last plan that says what it depends on. */
    record NoteDependencies(VolumeLocation location, List<String> dependsOn) implements Action {}
}
