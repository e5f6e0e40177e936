package dev.slipway.orchestrator.status;

import org.jspecify.annotations.Nullable;

public record VolumeStatus(
        String workload,
        int replica,
        String name,
        String node,
        State state,
        @Nullable Long bytes,
        long setAsideBytes) {

    /** So that two lists of them fit in a record, whatever the names in them. */
    public static final int MAX_LISTED = 5000;

    public enum State {
        UNKNOWN,
        IN_USE,
        KEPT,
        MISSING
    }
}
