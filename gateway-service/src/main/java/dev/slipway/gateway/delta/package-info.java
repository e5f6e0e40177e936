/** Deltas for nodes on slow links and from clients, and bundles. For those the gateway fetches what plans name. */
@NullMarked
package dev.slipway.gateway.delta;

import org.jspecify.annotations.NullMarked;
