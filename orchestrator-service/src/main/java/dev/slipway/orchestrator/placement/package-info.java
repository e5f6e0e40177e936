/** Choosing a node for an instance, and the peers that it downloads from. */
@NullMarked
package dev.slipway.orchestrator.placement;

import org.jspecify.annotations.NullMarked;
