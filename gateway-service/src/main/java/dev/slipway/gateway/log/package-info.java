/** Keeps and serves what nodes did and what instances printed. */
@NullMarked
package dev.slipway.gateway.log;

import org.jspecify.annotations.NullMarked;
