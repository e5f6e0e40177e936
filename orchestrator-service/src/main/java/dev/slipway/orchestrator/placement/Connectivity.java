package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * What a node's place in the network means for one workload.
 *
 * @param reachesDependencies whether the node can use an address of each of them
 * @param servesDependents whether any of them could use its address, or there are none
 * @param cutOff with how many nodes of linked workloads it could not exchange connections
 */
public record Connectivity(
        Predicate<Node> reachesDependencies, Predicate<Node> servesDependents, ToIntFunction<Node> cutOff) {}
