package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.TimerKind;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.View;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/**
 * What becomes of an environment after its deletion. For a week a rollback can bring it back. Then {@link History} prunes
 * all its plans, secrets and deployments, and it goes itself once nodes have nothing of it.
 */
final class DeletedEnvironment {

    static final Duration KEPT = Duration.ofDays(7);

    private final Environment environment;
    private final StoredEnvironment stored;

    DeletedEnvironment(Environment environment) {
        this.environment = environment;
        this.stored = environment.stored();
    }

    /** Whether it is deleted, and no deployment is on its way to change that. */
    boolean isAtRest() {
        return stored.getOutcome() == EnvironmentState.DELETED
                && stored.getActive() == null
                && stored.getQueue().isEmpty();
    }

    /** If its week is not over yet, a timer brings us back when it is. */
    boolean hasExpired() {
        if (!isAtRest()) {
            return false;
        }
        Instant deletedAt = Objects.requireNonNullElse(stored.getDeletedAt(), environment.now());
        stored.setDeletedAt(deletedAt);
        Instant due = deletedAt.plus(KEPT);
        if (due.isAfter(environment.now())) {
            environment.setTimer(due, TimerKind.PRUNE, "");
            return false;
        }
        return true;
    }

    /**
     * Comes last in a decision. Volumes and a node that has not confirmed a stop keep it listed, so that they can be seen and
     * purged. Its numbers stay: nodes tell generations apart by theirs, and gateways old requests by their offsets.
     */
    void pruneIfEmpty(Roster roster) {
        boolean empty = stored.getOldestFinished() == stored.getNextFinished()
                && stored.getOldestVersion() > stored.getVersion()
                && stored.getOpenSessions().isEmpty()
                && roster.size() == 0
                && roster.nodes().isEmpty();
        if (!empty || !hasExpired() || !new Secrets(environment).isEmpty()) {
            return;
        }
        String name = environment.name();
        environment.cancelPass();
        environment.ledger().delete(Tables.WATCHED.key(name));
        environment
                .ledger()
                .put(
                        Tables.ENVIRONMENTS.key(name),
                        StoredEnvironment.newBuilder()
                                .setName(name)
                                .setPruned(true)
                                .setNextGeneration(stored.getNextGeneration())
                                .setOldestVersion(stored.getOldestVersion())
                                .setRequestOffset(stored.getRequestOffset())
                                .build());
        environment.outbox().publish(Topics.ENVIRONMENT_STATUS, name, null);
        environment
                .outbox()
                .show(ViewKey.environment(name), View.newBuilder().setPrunedThrough(stored.getRequestOffset()));
    }
}
