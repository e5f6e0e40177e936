/** Avro in the Confluent wire format. */
@NullMarked
package dev.slipway.schemas.wire;

import org.jspecify.annotations.NullMarked;
