package dev.slipway.orchestrator.plan;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What only a job has.
 *
 * @param timeout for each attempt
 * @param mounts all of one replica
 */
public record Job(@Nullable Schedule schedule, @Nullable Duration timeout, int retries, List<Mount> mounts) {

    static final Job NONE = new Job(null, null, 0, List.of());

    public enum Overlap {
        UNKNOWN,
        SKIP,
        ALLOW,
        REPLACE
    }

    public record Schedule(String cron, String timeZone, Overlap overlap) {}

    /** Another workload's volume. */
    public record Mount(String workload, int replica, String volume, String path) {

        public String name() {
            return workload + "/" + replica + "/" + volume;
        }
    }
}
