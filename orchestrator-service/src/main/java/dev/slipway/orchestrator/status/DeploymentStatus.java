package dev.slipway.orchestrator.status;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

public record DeploymentStatus(
        Origin origin,
        Timeline timeline,
        long revision,
        int percent,
        Passage passage,
        Outcome outcome,
        List<InstanceStatus> instances) {

    /** What never changes. */
    public record Origin(
            String id,
            String environment,
            DeploymentKind kind,
            String actor,
            @Nullable String message,
            Instant createdAt,
            @Nullable String sessionId,
            @Nullable VersionRef promotedFrom) {}

    public record Timeline(
            DeploymentState state,
            @Nullable Integer queuePosition,
            @Nullable Instant startedAt,
            @Nullable Instant finishedAt) {}

    /** @param checkpoint the one that it is at or on its way to, or at which it ended */
    public record Passage(
            int checkpointsPassed,
            @Nullable Awaiting awaiting,
            @Nullable Checkpoint checkpoint,
            List<TrafficComparison> traffic) {
        public Passage withAwaiting(@Nullable Awaiting awaiting) {
            return new Passage(checkpointsPassed, awaiting, checkpoint, traffic);
        }
    }

    /** Filled in as it becomes known. */
    public record Outcome(
            @Nullable Long version,
            @Nullable Failure error,
            @Nullable RollbackOutcome rollback,
            List<VolumeStatus> purgedVolumes,
            RollbackJobs jobs,
            Leftovers leftovers,
            @Nullable Transfer transfer) {

        public Outcome withVersion(@Nullable Long version) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withError(@Nullable Failure error) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withRollback(@Nullable RollbackOutcome rollback) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withPurgedVolumes(List<VolumeStatus> purgedVolumes) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withJobs(RollbackJobs jobs) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withTransfer(Transfer transfer) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }

        public Outcome withLeftovers(Leftovers leftovers) {
            return new Outcome(version, error, rollback, purgedVolumes, jobs, leftovers, transfer);
        }
    }

    /** What is not as the version in force says when it ends. */
    public record Leftovers(List<String> unconfirmedNodes, List<String> pendingNodes, List<VolumeStatus> keptVolumes) {}

    public static DeploymentStatus queued(Origin origin) {
        var outcome = new Outcome(
                null, null, null, List.of(), RollbackJobs.NONE, new Leftovers(List.of(), List.of(), List.of()), null);
        return new DeploymentStatus(
                origin,
                new Timeline(DeploymentState.QUEUED, null, null, null),
                0,
                0,
                new Passage(0, null, null, List.of()),
                outcome,
                List.of());
    }

    public DeploymentStatus withTimeline(Timeline timeline) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }

    public DeploymentStatus withRevision(long revision) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }

    public DeploymentStatus withPercent(int percent) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }

    public DeploymentStatus withOutcome(Outcome outcome) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }

    public DeploymentStatus withInstances(List<InstanceStatus> instances) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }

    public DeploymentStatus withPassage(Passage passage) {
        return new DeploymentStatus(origin, timeline, revision, percent, passage, outcome, instances);
    }
}
