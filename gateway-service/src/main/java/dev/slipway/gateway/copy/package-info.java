/** Keeps rebuildable copies of topics on disk, and says how fresh they are. */
@NullMarked
package dev.slipway.gateway.copy;

import org.jspecify.annotations.NullMarked;
