package dev.slipway.gateway.view;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import java.util.Optional;

/** A deployment as it looks from the moment that Kafka has its request until the orchestrator reaches it. */
public final class Accepted {

    private Accepted() {}

    /** Empty for a request that makes no deployment. */
    public static Optional<DeploymentView> deployment(Request request) {
        DeploymentKind kind = switch (request.getKind()) {
            case DEPLOY, DEPLOY_SESSION -> DeploymentKind.DEPLOY;
            case ANNOUNCE -> DeploymentKind.ARTIFACT;
            case ROLLBACK -> DeploymentKind.ROLLBACK;
            case PROMOTE -> DeploymentKind.PROMOTION;
            case RESTART -> DeploymentKind.RESTART;
            case DELETE -> DeploymentKind.DELETE;
            case SCALE -> DeploymentKind.SCALE;
            case TRANSFER -> DeploymentKind.TRANSFER;
            default -> DeploymentKind.UNKNOWN;
        };
        if (kind == DeploymentKind.UNKNOWN || request.getDryRun()) {
            return Optional.empty();
        }
        DeploymentStatus status = DeploymentStatus.newBuilder()
                .setId(request.getId())
                .setEnvironment(request.getEnvironment())
                .setKind(kind)
                .setActor(request.getActor())
                .setMessage(request.getMessage())
                .setState(DeploymentState.QUEUED)
                .setCreatedAt(request.getCreatedAt())
                .setSessionId(request.getSessionId())
                .setPromotedFrom(request.getPromotedFrom())
                .setTransfer(request.getTransfer())
                .build();
        return Optional.of(new DeploymentView(status, request.getFingerprint(), false));
    }

    /** An environment that is known only from such requests. */
    static EnvironmentView environment(String name) {
        return EnvironmentView.newBuilder()
                .setStatus(EnvironmentStatus.newBuilder()
                        .setName(name)
                        .setStatus(EnvironmentState.NEVER_DEPLOYED)
                        .setHealth(Health.NONE)
                        .build())
                .build();
    }
}
