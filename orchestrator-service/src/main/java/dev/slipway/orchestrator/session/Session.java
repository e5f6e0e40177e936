package dev.slipway.orchestrator.session;

import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.state.Table;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** @param base what was deployed when it was opened */
public record Session(View view, Blueprint base) {

    /** Environment, ID. */
    public static final Table<Session> TABLE = new Table<>("session", Session.class);

    public enum State {
        UNKNOWN,
        OPENED,
        DEPLOYING,
        DEPLOYED,
        DEPLOY_FAILURE,
        DISCARDED
    }

    /** @param conflicts workloads that both it and the environment have changed since {@code baseVersion} */
    public record View(
            String id,
            State state,
            long baseVersion,
            String owner,
            boolean dirty,
            Plan plan,
            List<String> conflicts,
            @Nullable String lastDeploymentId,
            Instant createdAt,
            Instant updatedAt) {

        boolean isOpen() {
            return state != State.DEPLOYED && state != State.DISCARDED;
        }

        View withState(State state) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }

        View withDirty(boolean dirty) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }

        View withPlan(Plan plan) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }

        View withConflicts(List<String> conflicts) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }

        View withLastDeploymentId(@Nullable String lastDeploymentId) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }

        View withUpdatedAt(Instant updatedAt) {
            return new View(
                    id, state, baseVersion, owner, dirty, plan, conflicts, lastDeploymentId, createdAt, updatedAt);
        }
    }

    Session with(UnaryOperator<View> change) {
        return new Session(change.apply(view), base);
    }
}
