package dev.slipway.gateway.copy;

/** How far a copy can be trusted for one answer. */
public enum Freshness {
    /** It holds everything that was committed when the question was asked. */
    CURRENT,
    /** Kafka is away. The copy was whole when it was last seen. */
    STALE,
    /** It is being built or is catching up, and must not be answered from. */
    BEHIND
}
