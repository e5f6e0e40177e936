package dev.slipway.orchestrator.plan;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

public record Update(@Nullable Integer batch, Duration grace, Duration settle) {}
