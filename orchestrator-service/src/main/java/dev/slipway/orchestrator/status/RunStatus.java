package dev.slipway.orchestrator.status;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

public record RunStatus(
        Origin origin,
        long revision,
        Timeline timeline,
        Attempt attempt,
        @Nullable String message,
        @Nullable Failure error) {

    public enum State {
        UNKNOWN,
        QUEUED,
        RUNNING,
        CANCELLING,
        SUCCEEDED,
        FAILED,
        CANCELLED,
        SKIPPED
    }

    /** @param scheduledFor null unless a schedule has made it */
    public record Origin(
            String id,
            String environment,
            String workload,
            String actor,
            Instant createdAt,
            @Nullable Instant scheduledFor) {}

    public record Timeline(
            State state,
            @Nullable Instant startedAt,
            @Nullable Instant finishedAt) {}

    /** What has become of it on a node. */
    public record Attempt(
            @Nullable Long version,
            @Nullable String node,
            List<StageTime> stages,
            @Nullable Progress progress,
            int retries,
            @Nullable Integer exitCode) {}

    public record StageTime(Stage stage, Instant at) {}

    public static RunStatus queued(Origin origin) {
        return new RunStatus(
                origin,
                0,
                new Timeline(State.QUEUED, null, null),
                new Attempt(null, null, List.of(), null, 0, null),
                null,
                null);
    }

    public boolean is(State state) {
        return timeline.state == state;
    }

    public RunStatus entering(State state, Instant now) {
        boolean ends = state != State.QUEUED && state != State.RUNNING && state != State.CANCELLING;
        Instant startedAt = timeline.startedAt == null && state == State.RUNNING ? now : timeline.startedAt;
        return new RunStatus(
                origin, revision, new Timeline(state, startedAt, ends ? now : null), attempt, message, error);
    }

    public RunStatus withRevision(long revision) {
        return new RunStatus(origin, revision, timeline, attempt, message, error);
    }

    public RunStatus withAttempt(Attempt attempt) {
        return new RunStatus(origin, revision, timeline, attempt, message, error);
    }

    public RunStatus withMessage(@Nullable String message) {
        return new RunStatus(origin, revision, timeline, attempt, message, error);
    }

    public RunStatus withError(Failure error) {
        return new RunStatus(origin, revision, timeline, attempt, null, error);
    }
}
