package dev.slipway.orchestrator.placement;

import dev.slipway.schemas.node.NodeFacts;
import java.util.function.Predicate;

/**
 * What a node's place in the network means for one workload.
 *
 * @param reachesDependencies whether the node can use an address of each of them
 * @param servesDependents whether any of them could use its address, or there are none
 */
public record Connectivity(Predicate<NodeFacts> reachesDependencies, Predicate<NodeFacts> servesDependents) {}
