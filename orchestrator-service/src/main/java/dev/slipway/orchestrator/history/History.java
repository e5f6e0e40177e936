package dev.slipway.orchestrator.history;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.environment.Version;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.PlanText;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Name;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.VersionRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An environment's versions and finished deployments, and their pruning. */
public record History(EnvironmentScope scope) {

    /** Environment, ordinal: the IDs of deployments, in the order in which they ended. */
    public static final Table<Name> FINISHED = new Table<>("finished", Name.class);

    /** IDs and idempotency keys are promised for a day. The extra hour is for clocks that differ. */
    public static final Duration KEPT_AT_LEAST = Duration.ofHours(25);

    /** Each is a tombstone, and a decision's records are all in memory at once. */
    public static final int EVENTS_AT_A_TIME = 10_000;

    private static final int PRUNED_AT_A_TIME = 20;

    public record VersionView(
            long version,
            String deploymentId,
            DeploymentKind kind,
            String actor,
            @Nullable String message,
            Instant createdAt,
            Plan plan,
            @Nullable VersionRef promotedFrom,
            Map<String, Source> declared) {}

    /**
     * Puts a plan in force, and returns whether that made a new version. A rollback always does. A new comment does not, but is
     * kept. A plan that nobody has written out, such as an announcement's, keeps the text of the one before.
     */
    public boolean commit(Deployment deployment, Blueprint blueprint) {
        Header.Release release = scope.header().release();
        Plan current = scope.current().plan();
        Plan plan = blueprint.plan();
        PlanText text = plan.text() != null ? plan.text() : current.text();
        if (release.deployed() && plan.byName().equals(current.byName()) && !deployment.is(DeploymentKind.ROLLBACK)) {
            Version amended = scope.version(release.version())
                    .orElseThrow()
                    .withBlueprint(blueprint.withPlan(current.withText(text)));
            scope.work().put(Tables.VERSIONS.key(scope.name(), release.version()), amended);
            if (!Objects.equals(text, current.text())) {
                scope.deployment(amended.deploymentId()).ifPresent(by -> publish(release.version(), amended, by));
            }
            return false;
        }
        long number = Math.max(release.version() + 1, retention().oldestVersion());
        var version = new Version(deployment.id(), scope.now(), blueprint.withPlan(plan.withText(text)));
        scope.updateRelease(before -> before.withVersion(number).withDeployed(true));
        scope.work().put(Tables.VERSIONS.key(scope.name(), number), version);
        publish(number, version, deployment);
        return true;
    }

    private void publish(long number, Version version, Deployment deployment) {
        DeploymentStatus.Origin by = deployment.status().origin();
        scope.send(
                Message.Kind.VERSION,
                Long.toString(number),
                new VersionView(
                        number,
                        by.id(),
                        by.kind(),
                        by.actor(),
                        by.message(),
                        version.createdAt(),
                        version.blueprint().plan(),
                        by.promotedFrom(),
                        version.blueprint().declared()));
    }

    /** For a deployment that has ended. */
    public void add(String id) {
        scope.work().put(FINISHED.key(scope.name(), retention().nextFinished()), new Name(id));
        scope.updateRetention(retention -> retention.withNextFinished(retention.nextFinished() + 1));
    }

    public void prune() {
        var deleted = new DeletedEnvironment(scope);
        boolean all = deleted.hasExpired();
        if (all) {
            deleted.forgetPlansAndSecrets();
        }
        int limit = scope.limits().history();
        pruneVersions(all ? 0 : Math.max(1, limit));
        pruneDeployments(all ? 0 : limit);
    }

    private void pruneDeployments(int kept) {
        int spared = 0;
        long eventsLeft = EVENTS_AT_A_TIME;
        for (int pruned = 0; retention().nextFinished() - retention().oldestFinished() - spared > kept; pruned++) {
            Key<Name> oldest = FINISHED.key(scope.name(), retention().oldestFinished());
            var log = new DeploymentLog(
                    scope, scope.work().get(oldest).orElseThrow().name());
            if (!mayGo(requireNonNull(log.get().status().timeline().finishedAt()), pruned)) {
                return;
            }
            boolean stays = isReferredTo(log.id());
            if (!stays) {
                eventsLeft -= log.eraseEvents(eventsLeft);
                if (eventsLeft == 0) {
                    goOnSoon();
                    return;
                }
            }
            scope.work().delete(oldest);
            scope.updateRetention(retention -> retention.withOldestFinished(retention.oldestFinished() + 1));
            if (stays) {
                add(log.id());
                spared++;
            } else {
                log.erase();
            }
        }
    }

    /** Gateways keep a held announcement's upload for as long as they know its deployment. */
    private boolean isReferredTo(String id) {
        Header header = scope.header();
        return id.equals(header.deployments().lastDeploymentId())
                || header.builds().holds().stream()
                        .anyMatch(hold -> id.equals(hold.rollbackId()) || id.equals(hold.heldId()))
                || scope.version(header.release().version())
                        .filter(current -> current.deploymentId().equals(id))
                        .isPresent();
    }

    private void pruneVersions(int kept) {
        for (int pruned = 0; scope.header().release().version() - retention().oldestVersion() >= kept; pruned++) {
            long oldest = retention().oldestVersion();
            if (!mayGo(scope.version(oldest).orElseThrow().createdAt(), pruned)) {
                return;
            }
            scope.work().delete(Tables.VERSIONS.key(scope.name(), oldest));
            scope.send(Message.Kind.VERSION, Long.toString(oldest), null);
            scope.updateRetention(retention -> retention.withOldestVersion(oldest + 1));
        }
    }

    /** If not, a timer brings us back when it may. */
    private boolean mayGo(Instant made, int prunedSoFar) {
        Instant due = made.plus(KEPT_AT_LEAST);
        if (due.isAfter(scope.now())) {
            scope.timers().set(due, Timer.Kind.PRUNE, "");
            return false;
        }
        if (prunedSoFar >= PRUNED_AT_A_TIME) {
            goOnSoon();
            return false;
        }
        return true;
    }

    private void goOnSoon() {
        scope.timers().set(scope.now().plusSeconds(1), Timer.Kind.PRUNE, "");
    }

    private Header.Retention retention() {
        return scope.header().retention();
    }
}
