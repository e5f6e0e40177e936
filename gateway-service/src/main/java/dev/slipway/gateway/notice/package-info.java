/** Tells receivers of what happens. */
@NullMarked
package dev.slipway.gateway.notice;

import org.jspecify.annotations.NullMarked;
