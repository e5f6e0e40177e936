package dev.slipway.orchestrator.state;

import org.jspecify.annotations.Nullable;

/** A change to the store. No value deletes the key. */
public record Write(String key, @Nullable Record value) {}
