package dev.slipway.orchestrator.streams;

import org.jspecify.annotations.Nullable;

/** An encoded value on its way to the one sink, which keeps the order in which a decision gave them. */
@SuppressWarnings("ArrayRecordComponent") // Handed straight to the producer, and never compared.
record Outgoing(String topic, int partition, byte @Nullable [] value) {}
