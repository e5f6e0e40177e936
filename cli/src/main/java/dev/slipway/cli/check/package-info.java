/** Checks plans with the gateway's own parser. Only {@code slipway validate} is started with that on its class path. */
@NullMarked
package dev.slipway.cli.check;

import org.jspecify.annotations.NullMarked;
