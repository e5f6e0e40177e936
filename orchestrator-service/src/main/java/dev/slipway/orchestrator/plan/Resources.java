package dev.slipway.orchestrator.plan;

/** Zero means none. */
public record Resources(long cpuMillis, long memoryBytes) {

    public static final Resources NONE = new Resources(0, 0);
}
