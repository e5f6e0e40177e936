package dev.slipway.orchestrator.history;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.artifact.FormerBuilds;
import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.run.RunLog;
import dev.slipway.orchestrator.secret.Secrets;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.EnvironmentState;
import java.time.Duration;
import java.time.Instant;

/**
 * What becomes of an environment after its deletion. For a week a rollback can bring it back. Then {@link History} prunes
 * all its plans, secrets and deployments, and it goes itself once nodes have nothing of it.
 */
public record DeletedEnvironment(EnvironmentScope scope) {

    public static final Duration KEPT = Duration.ofDays(7);

    /** Whether it is deleted, and no deployment is on its way to change that. */
    public boolean isAtRest() {
        Header header = scope.header();
        return header.release().outcome() == EnvironmentState.DELETED
                && header.deployments().active() == null
                && header.deployments().queue().isEmpty();
    }

    /** A secret that is set after the deletion has a week of its own. */
    public void secretWasSet() {
        if (scope.header().release().outcome() == EnvironmentState.DELETED) {
            scope.timers().set(scope.now().plus(KEPT), Timer.Kind.PRUNE, "");
        }
    }

    /** Volumes and a node that has not confirmed a stop keep it listed, so that they can be seen and purged. */
    public boolean canBePruned(Environment environment) {
        Header header = scope.header();
        Header.Retention retention = header.retention();
        return retention.oldestFinished() == retention.nextFinished()
                && retention.oldestVersion() > header.release().version()
                && header.openSessions().isEmpty()
                && environment.allInstances().isEmpty()
                && environment.proxies().isEmpty()
                && header.deployments().lock() == null
                && environment.volumes().all().isEmpty()
                && hasExpired()
                && new Secrets(scope).isEmpty();
    }

    /** If its week is not over yet, a timer brings us back when it is. */
    boolean hasExpired() {
        if (!isAtRest()) {
            return false;
        }
        Instant deletedAt = requireNonNullElse(scope.header().release().deletedAt(), scope.now());
        scope.updateRelease(release -> release.withDeletedAt(deletedAt));
        Instant due = deletedAt.plus(KEPT);
        if (due.isAfter(scope.now())) {
            scope.timers().set(due, Timer.Kind.PRUNE, "");
            return false;
        }
        return true;
    }

    /** Also the definitions of instances whose nodes have not confirmed their end. */
    void forgetPlansAndSecrets() {
        scope.work().delete(Tables.TARGETS.key(scope.name()));
        scope.updateQueue(queue -> queue.withLastDeploymentId(null));
        new Secrets(scope).prune(scope.now().minus(KEPT));
        new FormerBuilds(scope).forgetAll();
        new RunLog(scope).forgetFinished();
        new Applier(scope)
                .apply(scope.environment().allInstances().stream()
                        .map(instance -> new Action.ForgetDefinition(instance.generation()))
                        .toList());
    }
}
