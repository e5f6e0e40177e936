package dev.slipway.gateway.node;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Starts a move for each replica that has volumes on a node. */
@Component
final class VolumeMoves {
    /** It has the ID of its deployment, or why there is none. */
    @Schema(name = "VolumeMove")
    record Move(
            String environment,
            String workload,
            int replica,
            @Nullable String id,
            @Nullable String refusal) {}

    private final Environments environments;
    private final Requests requests;

    VolumeMoves(Environments environments, Requests requests) {
        this.environments = environments;
        this.requests = requests;
    }

    List<Move> startAll(String node, Submission drain) {
        return environments.names(name -> true).stream()
                .flatMap(environment -> environments.get(environment).getStatus().getVolumes().stream()
                        .filter(volume -> volume.getNode().equals(node))
                        .map(volume -> Transfer.newBuilder()
                                .setKind(TransferKind.MOVE)
                                .setWorkload(volume.getWorkload())
                                .setReplica(volume.getReplica())
                                .build())
                        .distinct()
                        .map(transfer -> start(environment, transfer, drain)))
                .toList();
    }

    private Move start(String environment, Transfer transfer, Submission drain) {
        Submission part = drain.part(environment + "/" + transfer.getWorkload() + "/" + transfer.getReplica());
        try {
            requests.deploy(
                    part,
                    () -> part.request(RequestKind.TRANSFER, environment, "for a drain")
                            .setTransfer(transfer));
            return new Move(environment, transfer.getWorkload(), transfer.getReplica(), part.id(), null);
        } catch (ApiException refused) {
            return new Move(environment, transfer.getWorkload(), transfer.getReplica(), null, refused.getMessage());
        }
    }
}
