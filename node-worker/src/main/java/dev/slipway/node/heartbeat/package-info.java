/** Tells the orchestrator that this node is alive and what it can take. */
@NullMarked
package dev.slipway.node.heartbeat;

import org.jspecify.annotations.NullMarked;
