package dev.slipway.orchestrator.state;

import org.jspecify.annotations.Nullable;

/** A change to the store. No value deletes the key. */
@SuppressWarnings("ArrayRecordComponent") // Handed straight to the store, and never compared.
public record Write(String key, byte @Nullable [] value) {}
