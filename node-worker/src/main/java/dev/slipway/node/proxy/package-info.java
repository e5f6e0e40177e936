/** Keeps the node's proxy running and on its routes, and tells the orchestrator what it says. */
@NullMarked
package dev.slipway.node.proxy;

import org.jspecify.annotations.NullMarked;
