/** How a step on a node says that it cannot be done. */
@NullMarked
package dev.slipway.node.failure;

import org.jspecify.annotations.NullMarked;
