/** Carries commands and forwarded ports between clients and nodes. */
@NullMarked
package dev.slipway.gateway.tunnel;

import org.jspecify.annotations.NullMarked;
