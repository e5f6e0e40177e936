/** Turns Compose files into a plan, and says what has no place in one. */
@NullMarked
package dev.slipway.cli.compose;

import org.jspecify.annotations.NullMarked;
