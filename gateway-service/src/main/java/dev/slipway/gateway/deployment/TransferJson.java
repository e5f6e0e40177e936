package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "Transfer", description = "A copy of one replica's data, which is stopped meanwhile")
public record TransferJson(
        TransferKind kind,
        String workload,
        int replica,
        @Nullable String volume,
        @Nullable String toNode,
        @Nullable String sha256,
        boolean done) {
    static @Nullable TransferJson of(@Nullable Transfer transfer) {
        return transfer == null
                ? null
                : new TransferJson(
                        transfer.getKind(),
                        transfer.getWorkload(),
                        transfer.getReplica(),
                        transfer.getVolume(),
                        transfer.getToNode(),
                        transfer.getSha256(),
                        transfer.getDone());
    }
}
