package dev.slipway.gateway.settings;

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
 */
@ConfigurationProperties("slipway.gateway")
public record GatewaySettings(
        @DefaultValue("data/gateway") Path dataDir,
        @Nullable Path blobDir,
        @DefaultValue("24h") Duration blobExpiry,
        @Nullable String adminToken,
        @DefaultValue Limits limits,
        @DefaultValue Waits waits,
        @DefaultValue Claims claims) {

    public record Limits(
            @DefaultValue("1MB") DataSize planSize,
            @DefaultValue("200") int workloads,
            @DefaultValue("5000") int instances,
            @DefaultValue("32") int nesting,
            @DefaultValue("100") int queuedDeployments,
            @DefaultValue("50") int openSessions,
            @DefaultValue("16GB") DataSize blobSize,
            @DefaultValue("10000") int openStreams,
            @DefaultValue("32MB") DataSize environmentLogs,
            @DefaultValue("1GB") DataSize allLogs) {

        public Limits {
            if (planSize.compareTo(DataSize.ofMegabytes(1)) > 0) {
                throw new IllegalArgumentException(
                        "limits.plan-size can be at most 1MB, which is what the topics are sized for");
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
