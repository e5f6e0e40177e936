/** The worker's metrics and probes. */
@NullMarked
package dev.slipway.node.monitor;

import org.jspecify.annotations.NullMarked;
