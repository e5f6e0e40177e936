package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.store.StoredVersion;
import dev.slipway.schemas.store.TimerKind;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** An environment's versions and finished deployments, and their pruning. */
final class History {

    /** IDs and idempotency keys are promised for a day. The extra hour is for clocks that differ. */
    static final Duration KEPT_AT_LEAST = Duration.ofHours(25);

    private static final int PRUNED_AT_A_TIME = 20;

    /** Each is a tombstone, and a decision's records are all in memory at once. */
    static final int EVENTS_AT_A_TIME = 10_000;

    private final Environment environment;
    private final StoredEnvironment stored;
    private final Ledger ledger;

    History(Environment environment) {
        this.environment = environment;
        this.stored = environment.stored();
        this.ledger = environment.ledger();
    }

    /** Puts a plan in force, and returns whether that made a new version. A rollback always does. */
    boolean commit(Deployment deployment, Blueprint blueprint) {
        boolean same = stored.getDeployed()
                && Plans.byName(blueprint.getPlan())
                        .equals(Plans.byName(environment.current().getPlan()));
        if (same && !deployment.is(DeploymentKind.ROLLBACK)) {
            ledger.edit(Tables.VERSIONS.key(environment.name(), stored.getVersion()))
                    .orElseThrow()
                    .getBlueprint()
                    .setDeclared(blueprint.getDeclared());
            return false;
        }
        long version = Math.max(stored.getVersion() + 1, stored.getOldestVersion());
        stored.setVersion(version);
        stored.setDeployed(true);
        ledger.put(
                Tables.VERSIONS.key(environment.name(), version),
                new StoredVersion(deployment.id(), environment.now(), blueprint));
        DeploymentStatus by = deployment.status();
        var view = new VersionView(
                version,
                by.getId(),
                by.getKind(),
                by.getActor(),
                by.getMessage(),
                environment.now(),
                blueprint.getPlan());
        environment
                .outbox()
                .show(
                        ViewKey.version(environment.name(), version),
                        View.newBuilder().setVersion(view));
        return true;
    }

    void add(Deployment finished) {
        append(finished.id());
        prune();
    }

    void prune() {
        boolean all = new DeletedEnvironment(environment).hasExpired();
        if (all) {
            ledger.delete(Tables.TARGETS.key(environment.name()));
            stored.setLastDeploymentId(null);
            new Secrets(environment).prune();
        }
        int limit = environment.limits().history();
        pruneVersions(all ? 0 : Math.max(1, limit));
        pruneDeployments(all ? 0 : limit);
    }

    private void pruneDeployments(int kept) {
        int spared = 0;
        long eventsLeft = EVENTS_AT_A_TIME;
        for (int pruned = 0; stored.getNextFinished() - stored.getOldestFinished() - spared > kept; pruned++) {
            var oldest = Tables.FINISHED.key(environment.name(), stored.getOldestFinished());
            Deployment deployment = environment
                    .deployment(ledger.read(oldest).orElseThrow().getName())
                    .orElseThrow();
            if (!mayGo(Objects.requireNonNull(deployment.status().getFinishedAt()), pruned)) {
                return;
            }
            boolean stays = isReferredTo(deployment.id());
            if (!stays) {
                eventsLeft -= deployment.eraseEvents(eventsLeft);
                if (eventsLeft == 0) {
                    goOnSoon();
                    return;
                }
            }
            ledger.delete(oldest);
            stored.setOldestFinished(stored.getOldestFinished() + 1);
            if (stays) {
                append(deployment.id());
                spared++;
            } else {
                deployment.erase();
            }
        }
    }

    private boolean isReferredTo(String id) {
        return id.equals(stored.getLastDeploymentId())
                || environment
                        .version(stored.getVersion())
                        .filter(current -> current.getDeploymentId().equals(id))
                        .isPresent();
    }

    private void pruneVersions(int kept) {
        for (int pruned = 0; stored.getVersion() - stored.getOldestVersion() >= kept; pruned++) {
            long oldest = stored.getOldestVersion();
            if (!mayGo(environment.version(oldest).orElseThrow().getCreatedAt(), pruned)) {
                return;
            }
            ledger.delete(Tables.VERSIONS.key(environment.name(), oldest));
            environment.outbox().erase(ViewKey.version(environment.name(), oldest));
            stored.setOldestVersion(oldest + 1);
        }
    }

    /** If not, a timer brings us back when it may. */
    private boolean mayGo(Instant made, int prunedSoFar) {
        Instant due = made.plus(KEPT_AT_LEAST);
        if (due.isAfter(environment.now())) {
            environment.setTimer(due, TimerKind.PRUNE, "");
            return false;
        }
        if (prunedSoFar >= PRUNED_AT_A_TIME) {
            goOnSoon();
            return false;
        }
        return true;
    }

    private void goOnSoon() {
        environment.setTimer(environment.now().plusSeconds(1), TimerKind.PRUNE, "");
    }

    private void append(String id) {
        ledger.put(Tables.FINISHED.key(environment.name(), stored.getNextFinished()), new StoredName(id));
        stored.setNextFinished(stored.getNextFinished() + 1);
    }
}
