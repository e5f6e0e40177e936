package dev.slipway.orchestrator.artifact;

import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.status.Hold;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.util.List;
import java.util.function.Predicate;

/** After a rollback, keeps announcements from bringing back what was rolled back. */
public record Holds(EnvironmentScope scope) {

    /** Environment, artifact: the last announcement that was held. */
    public static final Table<Announcement> HELD = new Table<>("held", Announcement.class);

    /** For a rollback that has just succeeded. */
    public void impose(String rollbackId) {
        liftAll();
        List<Hold> holds = scope.current().interests().stream()
                .map(Interest::artifact)
                .distinct()
                .sorted()
                .map(artifact -> new Hold(artifact, scope.now(), rollbackId, null))
                .toList();
        scope.updateBuilds(builds -> builds.withHolds(holds));
    }

    /** For an announcement whose turn has come. A newer build than any seen lifts the hold, and any other is remembered. */
    public void admit(Announcement announcement, String deploymentId) throws Refused {
        String artifact = announcement.name();
        Hold hold = all().stream()
                .filter(each -> each.artifact().equals(artifact))
                .findFirst()
                .orElse(null);
        if (hold == null) {
            return;
        }
        if (isNewerThanAnySeen(announcement)) {
            lift(artifact::equals);
            return;
        }
        scope.work().put(HELD.key(scope.name(), artifact), announcement);
        scope.updateBuilds(builds -> builds.withHolds(all().stream()
                .map(each -> each.equals(hold) ? hold.withHeldId(deploymentId) : each)
                .toList()));
        throw new Refused(
                RefusalKind.CONFLICT,
                "Announcements of %s are held since the rollback %s, and this is not a newer build than any before. `slipway resume %s` deploys it."
                        .formatted(artifact, hold.rollbackId(), scope.name()));
    }

    /** Returns the announcements that were held. */
    public List<Announcement> liftAll() {
        List<Announcement> held = scope.work().all(HELD.key(scope.name()));
        lift(artifact -> true);
        return held;
    }

    public void lift(Predicate<String> artifacts) {
        all().stream()
                .map(Hold::artifact)
                .filter(artifacts)
                .forEach(artifact -> scope.work().delete(HELD.key(scope.name(), artifact)));
        scope.updateBuilds(builds -> builds.withHolds(
                all().stream().filter(hold -> !artifacts.test(hold.artifact())).toList()));
    }

    private List<Hold> all() {
        return scope.header().builds().holds();
    }

    /** A number or a time that has got this far is above all before it. A time says less than a pin, since a build can be pushed again. */
    private boolean isNewerThanAnySeen(Announcement announcement) {
        Source source = announcement.source();
        if (announcement.sequence() != null) {
            return true;
        } else if (source.sha256() == null && source.revision() == null) {
            return announcement.happenedAtMicros() != null;
        }
        return scope.versionNumbers()
                .mapToObj(number ->
                        scope.version(number).orElseThrow().blueprint().plan())
                .flatMap(plan -> plan.workloads().stream())
                .flatMap(workload -> workload.source().stream())
                .noneMatch(seen -> (source.sha256() != null && source.sha256().equals(seen.sha256()))
                        || (source.revision() != null && source.revision().equals(seen.revision())));
    }
}
