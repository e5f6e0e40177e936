/** Metrics of the gateway and of the whole cluster, and the spans that traces start with. */
@NullMarked
package dev.slipway.gateway.monitor;

import org.jspecify.annotations.NullMarked;
