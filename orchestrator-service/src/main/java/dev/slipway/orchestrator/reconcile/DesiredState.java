package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a controller says should be.
 *
 * @param replicas one for each slot of the diff, unless a stand-in takes its place, and one for each stand-in
 * @param released instances that are to stop now
 * @param deploymentId the deployment that answers for what is stopped
 * @param shown of those that are dismissed before they have come up, the ones that it goes on showing
 *
 */
public record DesiredState(
        InstanceDiff diff,
        List<DesiredReplica> replicas,
        List<Instance> released,
        @Nullable String deploymentId,
        Predicate<Instance> shown) {}
