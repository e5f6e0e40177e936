/** Writes records to Kafka and waits for the acknowledgement. */
@NullMarked
package dev.slipway.gateway.publish;

import org.jspecify.annotations.NullMarked;
