/** The Kafka Streams shell that loads, calls the core, stores and forwards. */
@NullMarked
package dev.slipway.orchestrator.streams;

import org.jspecify.annotations.NullMarked;
