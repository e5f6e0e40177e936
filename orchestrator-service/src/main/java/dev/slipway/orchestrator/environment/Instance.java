package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Resources;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.Stage;
import dev.slipway.schemas.plan.Volumes;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One generation of one replica: what it was told, and what its node last said.
 *
 * @param since when it began to wait for a node, or was withdrawn
 */
public record Instance(
        long generation,
        String workload,
        int replica,
        @Nullable String node,
        Phase phase,
        Instant since,
        Owner owner,
        Spec spec,
        Run run,
        @Nullable Report report,
        Setbacks setbacks,
        Contact contact,
        Ailment ailment) {

    public static final int REMEMBERED_NODES = 32;
    public static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

    /** A node reports no progress while it deletes a volume. */
    private static final Duration PURGE_MAY_TAKE = Duration.ofMinutes(15);

    private static final Set<Stage> PREPARED = EnumSet.of(
            Stage.WAITING,
            Stage.SETTING_UP_NETWORK,
            Stage.STARTING,
            Stage.HEALTH_CHECKING,
            Stage.RUNNING,
            Stage.COMPLETED);

    /**
     * @param ran whether it was ever told to run, and so may hold a port or a volume
     * @param madeVolumes those that were new then
     * @param probation how long it has to stay healthy once it is established. Zero when it has
     * @param lapse the first time that it exited or turned unhealthy after that
     */
    public record Run(
            boolean ran,
            boolean completed,
            Map<String, Map<String, String>> upstreams,
            Map<String, String> upstreamNodes,
            List<String> madeVolumes,
            Duration probation,
            @Nullable Instant establishedAt,
            @Nullable Failure lapse) {

        static final Run NOT_YET = new Run(false, false, Map.of(), Map.of(), List.of(), Duration.ZERO, null, null);

        Run withRan(boolean ran) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }

        Run withCompleted(boolean completed) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }

        Run withUpstreams(Map<String, Map<String, String>> upstreams) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }

        Run withProbation(Duration probation) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }

        Run withEstablishedAt(@Nullable Instant establishedAt) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }

        Run withLapse(@Nullable Failure lapse) {
            return new Run(ran, completed, upstreams, upstreamNodes, madeVolumes, probation, establishedAt, lapse);
        }
    }

    /**
     * @param retryAt no new attempt at its definition is made before then
     * @param refusedBy nodes that had no room for it, the last of them at {@code refusedAt}
     */
    public record Setbacks(
            @Nullable Failure failure, @Nullable Instant retryAt, List<String> refusedBy, Instant refusedAt) {

        static final Setbacks NONE = new Setbacks(null, null, List.of(), Instant.EPOCH);

        Setbacks withFailure(@Nullable Failure failure) {
            return new Setbacks(failure, retryAt, refusedBy, refusedAt);
        }

        Setbacks withRetryAt(@Nullable Instant retryAt) {
            return new Setbacks(failure, retryAt, refusedBy, refusedAt);
        }

        Setbacks withRefusedBy(List<String> refusedBy) {
            return new Setbacks(failure, retryAt, refusedBy, refusedAt);
        }
    }

    /**
     * @param contactAt when its node last answered or was asked
     * @param unanswered how many times it has been asked in vain
     * @param unsent whether its assignment must be written again
     * @param briefed the digest of its {@link Briefing}
     */
    public record Contact(
            Instant contactAt,
            int unanswered,
            boolean unsent,
            @Nullable String briefed) {

        static final Contact NONE = new Contact(Instant.EPOCH, 0, false, null);

        Contact at(Instant contactAt, int unanswered, boolean unsent) {
            return new Contact(contactAt, unanswered, unsent, briefed);
        }

        Contact withBriefed(@Nullable String briefed) {
            return new Contact(contactAt, unanswered, unsent, briefed);
        }

        Contact withUnanswered(int unanswered) {
            return new Contact(contactAt, unanswered, unsent, briefed);
        }

        Contact withUnsent(boolean unsent) {
            return new Contact(contactAt, unanswered, unsent, briefed);
        }
    }

    /** @param node the only one that will do, if any */
    public static Instance unplaced(
            long generation, Definition definition, int replica, @Nullable String node, Owner owner, Instant now) {
        Workload workload = definition.workload();
        var spec = new Spec(
                definition.fingerprint(),
                workload.digest(),
                workload.publishedPorts(),
                workload.volumeNames(),
                workload.resources(),
                workload.update().grace(),
                workload.update().drain(),
                workload.stallTimeout(),
                workload.stopTimeout(),
                false,
                List.of(),
                null,
                null,
                false,
                null,
                workload.isJob());
        return new Instance(
                generation,
                workload.name(),
                replica,
                node,
                Phase.UNPLACED,
                now,
                owner,
                spec,
                Run.NOT_YET,
                null,
                Setbacks.NONE,
                Contact.NONE,
                Ailment.NONE);
    }

    /** A generation that only exists to be retired with these volumes. A stack's events are worth showing. */
    static Instance purging(
            long generation,
            VolumeLocation location,
            List<String> volumes,
            @Nullable String deploymentId,
            Instant now) {
        var spec = new Spec(
                "",
                null,
                List.of(),
                volumes,
                Resources.NONE,
                Duration.ZERO,
                Duration.ZERO,
                PURGE_MAY_TAKE,
                Duration.ZERO,
                true,
                location.dependsOn(),
                null,
                null,
                false,
                null,
                false);
        var owner = new Owner(deploymentId, volumes.contains(Volumes.STACK) ? Role.REMOVED : null);
        return new Instance(
                generation,
                location.workload(),
                location.replica(),
                location.node(),
                Phase.RETIRED,
                now,
                owner,
                spec,
                Run.NOT_YET.withRan(true),
                null,
                Setbacks.NONE,
                Contact.NONE.at(now, 0, true),
                Ailment.NONE);
    }

    /** Stands for a job whose work is done without its running. */
    public Instance asCompleted() {
        return withPhase(Phase.ENDED).withRun(run.withCompleted(true));
    }

    /** @param id that of its run or its transfer */
    public Instance asOneOffFor(String id) {
        return withSpec(spec.withOneOffFor(id));
    }

    public boolean isOneOff() {
        return spec.oneOffFor() != null;
    }

    public int restarts() {
        return report == null ? 0 : report.vitals().restarts();
    }

    /** Has placement pass these nodes over, until it has found nothing else for a while. */
    public Instance avoiding(List<String> nodes, Instant now) {
        return nodes.isEmpty() ? this : withSetbacks(new Setbacks(setbacks.failure, setbacks.retryAt, nodes, now));
    }

    public String placedNode() {
        return requireNonNull(node);
    }

    public boolean is(Phase other) {
        return phase == other;
    }

    public boolean isOf(Definition definition) {
        return spec.fingerprint().equals(definition.fingerprint()) && !spec.missedRestart();
    }

    /** Wanted so far, whether or not it has a node. */
    public boolean isLive() {
        return is(Phase.UNPLACED) || isAssigned();
    }

    public boolean isAssigned() {
        return is(Phase.PREPARE) || isRunning();
    }

    /** Told to run, and not yet told to stop. */
    public boolean isRunning() {
        return is(Phase.RUN) || is(Phase.WITHDRAWN);
    }

    /** Whether a plan with its fingerprint would take it over. */
    public boolean mayServe() {
        return isAssigned() || run.completed;
    }

    /** Whether a process of it, or its deletion of a volume, may still be at work on the node. */
    public boolean occupiesNode() {
        return run.ran && !is(Phase.ENDED);
    }

    public boolean isPrepared() {
        return run.completed || isUp() || (report != null && PREPARED.contains(report.stage()));
    }

    public boolean wasEstablished() {
        return report != null && report.vitals().established();
    }

    /** A service that has come up and has not been told to stop, whatever has befallen it since. */
    public boolean isUp() {
        return isRunning() && wasEstablished();
    }

    /** A service that has come up and passed its probation, or a job that has completed. */
    public boolean hasArrived() {
        return run.completed || (isUp() && run.probation.isZero());
    }

    public boolean isOnProbation() {
        return isUp() && !run.probation.isZero();
    }

    public boolean isHealthy() {
        return isRunning() && report != null && report.vitals().healthy();
    }

    public boolean isCrashLooping() {
        return isRunning() && report != null && report.vitals().crashLooping();
    }

    /** Whether its node will not start it until a volume is back. */
    public boolean lacksVolume() {
        return isAssigned() && report != null && report.error() != null;
    }

    public boolean uses(VolumeLocation location, String volume) {
        return workload.equals(location.workload())
                && replica == location.replica()
                && spec.volumes().contains(volume);
    }

    /** Only the deletion of a stack can fail. That of a volume is tried until it works. */
    public boolean isFailedPurge() {
        return spec.purge() && setbacks.failure != null;
    }

    /** Whether it has failed, and its definition is not tried there again before the next deployment. */
    public boolean isWrittenOff() {
        return setbacks.failure != null && NEVER.equals(setbacks.retryAt);
    }

    /** Whether the next step is its node's. */
    public boolean isAwaited() {
        return is(Phase.RETIRED) || (is(Phase.PREPARE) && !isPrepared()) || (isRunning() && !hasArrived());
    }

    /** Whether this must be gone before that can start, since both need one volume or one published port. */
    public boolean isInTheWayOf(Instance next) {
        if (!occupiesNode() || !Objects.equals(node, next.node)) {
            return false;
        }
        boolean sameReplica = workload.equals(next.workload) && replica == next.replica;
        return (sameReplica && !Collections.disjoint(spec.volumes(), next.spec.volumes()))
                || !Collections.disjoint(spec.publishedPorts(), next.spec.publishedPorts());
    }

    public boolean belongsTo(@Nullable String deploymentId) {
        return deploymentId != null && deploymentId.equals(owner.deploymentId());
    }

    public boolean wasStartedBy(@Nullable String deploymentId) {
        return belongsTo(deploymentId) && (owner.role() == Role.NEW || owner.role() == Role.RESTORED);
    }

    public boolean wasStoppedBy(@Nullable String deploymentId) {
        return belongsTo(deploymentId) && owner.role() == Role.REMOVED;
    }

    public @Nullable Failure failure() {
        return setbacks.failure;
    }

    /** Its own node, and the last ones that its forerunners had no luck on. */
    public List<String> nodesTried() {
        return Stream.concat(Stream.ofNullable(node), setbacks.refusedBy.stream())
                .limit(REMEMBERED_NODES)
                .toList();
    }

    public Map<String, String> addresses() {
        return report == null ? Map.of() : report.addresses();
    }

    public Failure failing(ErrorCode code, String message) {
        return new Failure(code, message, workload, replica, node, generation);
    }

    Instance withNode(@Nullable String node) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withPhase(Phase phase) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    public Instance withSince(Instant since) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    public Instance withOwner(Owner owner) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    public Instance withSpec(Spec spec) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withRun(Run run) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withReport(@Nullable Report report) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withSetbacks(Setbacks setbacks) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withContact(Contact contact) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }

    Instance withAilment(Ailment ailment) {
        return new Instance(
                generation,
                workload,
                replica,
                node,
                phase,
                since,
                owner,
                spec,
                run,
                report,
                setbacks,
                contact,
                ailment);
    }
}
