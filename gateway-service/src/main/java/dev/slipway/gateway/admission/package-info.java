/** Refuses plans that can be known to be wrong. */
@NullMarked
package dev.slipway.gateway.admission;

import org.jspecify.annotations.NullMarked;
