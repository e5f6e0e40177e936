package dev.slipway.gateway.settings;

import dev.slipway.model.PlanLimits;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code slipway.gateway}, which docs/api.md explains.
 *
 * @param dataDir this gateway's own folder, which can be thrown away unless the blobs are in it
 * @param blobDir the folder that all gateways share
 * @param blobExpiry how long a blob is kept once nothing refers to it
 * @param blobSendfile whether blobs are sent by the thread that watches all connections, or each by one of its own;
 *     unset to choose by the file system
 * @param deltaSize the most that deltas take together with the copies from which they are made
 * @param keepFree the part of the disk that uploads leave alone
 * @param peerUrl where the other gateways reach this one; unset for where its clients do
 */
@ConfigurationProperties("slipway.gateway")
public record GatewaySettings(
        Path dataDir,
        @Nullable Path blobDir,
        @DefaultValue("24h") Duration blobExpiry,
        @Nullable Boolean blobSendfile,
        @DefaultValue("20GB") DataSize deltaSize,
        @DefaultValue("256MB") DataSize keepFree,
        @Nullable String adminToken,
        @Nullable URI peerUrl,
        @DefaultValue Limits limits,
        @DefaultValue Waits waits,
        @DefaultValue Claims claims) {

    public GatewaySettings {
        if (peerUrl != null
                && (peerUrl.getHost() == null
                        || !String.valueOf(peerUrl.getScheme()).matches("https?"))) {
            throw new IllegalArgumentException("expected a peer-url such as http://10.0.0.5:7480 and found " + peerUrl);
        }
        if (keepFree.isNegative()) {
            throw new IllegalArgumentException("keep-free must be at least 0, and is " + keepFree);
        }
    }

    /**
     * @param requestsPerSecond for each token; 0 for no limit
     * @param bodies unset for as many as the heap has room for
     * @param bodiesPerToken unset for half of all
     * @param openStreams unset for as many as the heap has room for
     * @param openStreamsPerToken unset for half of all
     */
    public record Limits(
            @DefaultValue("1MB") DataSize planSize,
            @DefaultValue("200") int workloads,
            @DefaultValue("5000") int instances,
            @DefaultValue("32") int nesting,
            @DefaultValue("100") int queuedDeployments,
            @DefaultValue("50") int openSessions,
            @DefaultValue("1000") int requestsPerSecond,
            @DefaultValue("5000") int requestBurst,
            @DefaultValue("16GB") DataSize blobSize,
            @DefaultValue("64") int uploads,
            @DefaultValue("32") int uploadsPerToken,
            @DefaultValue("256") int tunnels,
            @DefaultValue("64") int tunnelsPerToken,
            @Nullable Integer bodies,
            @Nullable Integer bodiesPerToken,
            @Nullable Integer openStreams,
            @Nullable Integer openStreamsPerToken,
            @DefaultValue("32MB") DataSize environmentLogs,
            @DefaultValue("1GB") DataSize allLogs) {

        /** The JSON reader gives up at 500 levels, without saying why. */
        private static final int DEEPEST_NESTING = 256;

        public Limits {
            if (planSize.compareTo(DataSize.ofMegabytes(1)) > 0) {
                throw new IllegalArgumentException(
                        "limits.plan-size can be at most 1MB, which is what the topics are sized for");
            }
            if (nesting > DEEPEST_NESTING) {
                throw new IllegalArgumentException("limits.nesting can be at most " + DEEPEST_NESTING);
            }
            requireAtLeast(0, "requests-per-second", requestsPerSecond);
            requireAtLeast(1, "request-burst", requestBurst);
            requireAtLeast(1, "plan-size", planSize.toBytes());
            requireAtLeast(1, "workloads", workloads);
            requireAtLeast(1, "instances", instances);
            requireAtLeast(1, "nesting", nesting);
            requireAtLeast(1, "queued-deployments", queuedDeployments);
            requireAtLeast(1, "open-sessions", openSessions);
            requireAtLeast(1, "blob-size", blobSize.toBytes());
            requireAtLeast(1, "uploads", uploads);
            requireAtLeast(1, "uploads-per-token", uploadsPerToken);
            requireAtLeast(1, "tunnels", tunnels);
            requireAtLeast(1, "tunnels-per-token", tunnelsPerToken);
            requireAtLeast(1, "bodies", bodies);
            requireAtLeast(1, "bodies-per-token", bodiesPerToken);
            requireAtLeast(1, "open-streams", openStreams);
            requireAtLeast(1, "open-streams-per-token", openStreamsPerToken);
            requireAtLeast(1, "environment-logs", environmentLogs.toBytes());
            requireAtLeast(1, "all-logs", allLogs.toBytes());
        }

        public PlanLimits ofPlans() {
            return new PlanLimits(Math.toIntExact(planSize.toBytes()), workloads, instances, nesting);
        }

        private static void requireAtLeast(int least, String name, @Nullable Number value) {
            if (value != null && value.longValue() < least) {
                throw new IllegalArgumentException(
                        "limits.%s must be at least %d, and is %s".formatted(name, least, value));
            }
        }
    }

    /**
     * @param kafka how long Kafka may take to say where its topics end, and the copy to get there
     * @param verdict how long an edit waits for the orchestrator
     * @param heartbeat the longest silence on an event stream
     */
    public record Waits(
            @DefaultValue("4s") Duration kafka,
            @DefaultValue("15s") Duration verdict,
            @DefaultValue("15s") Duration heartbeat) {}

    /** The names of the claims that are read from a JWT. */
    public record Claims(
            @DefaultValue("sub") String subject,
            @DefaultValue("slipway_role") String role,
            @DefaultValue("slipway_environments") String environments) {}

    public Path blobFolder() {
        return blobDir != null ? blobDir : dataDir.resolve("blobs");
    }

    /** Leaves the admin token out. */
    @Override
    public String toString() {
        return "GatewaySettings[" + dataDir + "]";
    }
}
