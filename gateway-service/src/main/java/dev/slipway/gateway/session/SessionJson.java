package dev.slipway.gateway.session;

import dev.slipway.model.PlanWriter;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The plan is null for a caller who may not deploy the environment. */
@Schema(name = "Session")
record SessionJson(
        String id,
        SessionState state,
        long baseVersion,
        String owner,
        boolean dirty,
        List<String> conflicts,
        List<RivalChange> rivalChanges,
        @Nullable String lastDeploymentId,
        Instant createdAt,
        Instant updatedAt,
        @Schema(implementation = Object.class) @Nullable JsonNode plan) {

    static SessionJson of(SessionView session, List<RivalChange> rivalChanges, boolean withPlan) {
        return new SessionJson(
                session.getId(),
                session.getState(),
                session.getBaseVersion(),
                session.getOwner(),
                session.getDirty(),
                session.getConflicts(),
                rivalChanges,
                session.getLastDeploymentId(),
                session.getCreatedAt(),
                session.getUpdatedAt(),
                withPlan ? PlanWriter.toJson(session.getPlan()) : null);
    }
}
