/** Who is calling, and what they may do. */
@NullMarked
package dev.slipway.gateway.access;

import org.jspecify.annotations.NullMarked;
