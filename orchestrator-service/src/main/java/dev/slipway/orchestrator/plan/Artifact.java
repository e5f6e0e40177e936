package dev.slipway.orchestrator.plan;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

public record Artifact(
        Source source,
        @Nullable String auth,
        int strip,
        @Nullable String follow,
        @Nullable Duration poll) {}
