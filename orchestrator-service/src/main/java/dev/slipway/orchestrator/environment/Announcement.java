package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Source;
import org.jspecify.annotations.Nullable;

/** A GIT source without a location says that its ref has moved, in whichever repository each follower names. */
public record Announcement(
        String name,
        Source source,
        @Nullable Long sequence,
        @Nullable Long happenedAtMicros,
        @Nullable String job) {}
