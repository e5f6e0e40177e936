/** Keeps and measures the volumes of this node. */
@NullMarked
package dev.slipway.node.volume;

import org.jspecify.annotations.NullMarked;
