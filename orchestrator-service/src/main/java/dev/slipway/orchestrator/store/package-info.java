/** The edge between the core's own types and Avro. Only this package and {@code streams} know the latter. */
@NullMarked
package dev.slipway.orchestrator.store;

import org.jspecify.annotations.NullMarked;
