package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import java.util.function.Predicate;

/**
 * What a node's place in the network means for one workload.
 *
 * @param reachesDependencies whether the node can use an address of each of them
 * @param servesDependents whether any of them could use its address, or there are none
 */
public record Connectivity(Predicate<Node> reachesDependencies, Predicate<Node> servesDependents) {}
