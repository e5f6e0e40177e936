package dev.slipway.gateway.node;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Transfer;
import dev.slipway.schemas.status.TransferKind;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
    private final Deployments deployments;
    private final Requests requests;

    VolumeMoves(Environments environments, Deployments deployments, Requests requests) {
        this.deployments = deployments;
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
            DeploymentStatus move = underWay(environment, transfer)
                    .orElseGet(() -> requests.deploy(
                            part,
                            () -> part.request(RequestKind.TRANSFER, environment, "for a drain")
                                    .setTransfer(transfer)));
            return new Move(environment, transfer.getWorkload(), transfer.getReplica(), move.getId(), null);
        } catch (ApiException refused) {
            return new Move(environment, transfer.getWorkload(), transfer.getReplica(), null, refused.getMessage());
        }
    }

    /** A second move would take the data off its new node. */
    private Optional<DeploymentStatus> underWay(String environment, Transfer wanted) {
        return Stream.of(DeploymentState.QUEUED, DeploymentState.RUNNING)
                .flatMap(state ->
                        deployments
                                .page(List.of(environment), state, Paging.of(Integer.MAX_VALUE, null))
                                .items()
                                .stream())
                .filter(deployment -> Optional.ofNullable(deployment.getTransfer())
                        .filter(other -> other.getKind() == TransferKind.MOVE
                                && other.getWorkload().equals(wanted.getWorkload())
                                && other.getReplica() == wanted.getReplica())
                        .isPresent())
                .findFirst();
    }
}
