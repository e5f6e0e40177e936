package dev.slipway.model;

/**
 * How large a plan may be.
 *
 * @param maxBytes holds for the body, and again once its aliases are expanded
 */
public record PlanLimits(int maxBytes, int maxWorkloads, int maxInstances, int maxNesting) {
    /** A gateway's, unless its settings give others. */
    public static final PlanLimits DEFAULT = new PlanLimits(1 << 20, 200, 5_000, 32);
}
