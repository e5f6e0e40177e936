package dev.slipway.orchestrator.plan;

/** How far a source's digest and revision can be believed. {@link Pins} decides that. */
public enum PinState {
    UNKNOWN,
    CONFIRMED,
    UNCONFIRMED,
    STALE_DIGEST,
    STALE_REVISION
}
