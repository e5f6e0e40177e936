/** The keys that all gateways share, and that are never in Kafka. */
@NullMarked
package dev.slipway.gateway.keys;

import org.jspecify.annotations.NullMarked;
