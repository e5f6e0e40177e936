/** Terminals and forwarded ports: a stream from a client, through one or two gateways, to a node. */
@NullMarked
package dev.slipway.trust.tunnel;

import org.jspecify.annotations.NullMarked;
