/** Deltas between artifacts. docs/deltas.md describes the method and the format. */
@NullMarked
package dev.slipway.delta;

import org.jspecify.annotations.NullMarked;
