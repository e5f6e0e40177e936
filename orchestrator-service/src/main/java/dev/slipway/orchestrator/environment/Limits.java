package dev.slipway.orchestrator.environment;

import java.time.Duration;

/**
 * The bounds on one environment.
 *
 * @param history how many finished deployments and how many versions are kept, besides those of the last day
 */
public record Limits(
        int queuedDeployments, int openSessions, int workloads, int instances, int history, Duration sessionIdle) {}
