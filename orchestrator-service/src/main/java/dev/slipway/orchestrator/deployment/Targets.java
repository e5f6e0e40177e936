package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.artifact.AnnouncedBuilds;
import dev.slipway.orchestrator.artifact.FormerBuilds;
import dev.slipway.orchestrator.artifact.Promotion;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Fingerprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.SourceKind;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.session.Sessions;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RollbackJobs;
import dev.slipway.orchestrator.volume.Renames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out the plan that a change stands for, given what is deployed when its turn comes. */
record Targets(EnvironmentScope scope) {

    /** @param plan that of a {@link Change.Deploy} or a {@link Change.Promote} */
    Blueprint of(Change change, @Nullable Plan plan) throws Refused {
        Blueprint target;
        if (change instanceof Change.Deploy deploy) {
            checkBaseVersion(deploy.baseVersion());
            target = written(requireNonNull(plan), deploy.refresh(), false);
        } else if (change instanceof Change.DeploySession session) {
            target = written(new Sessions(scope).merged(session.sessionId()), session.refresh(), true);
        } else if (change instanceof Change.Announce announce) {
            target = AnnouncedBuilds.patch(scope.latest(), announce.announcement());
        } else if (change instanceof Change.Promote promote) {
            target = new Promotion(promote.promotedFrom(), requireNonNull(plan)).onto(scope.current());
        } else if (change instanceof Change.Rollback rollback) {
            checkBaseVersion(rollback.baseVersion());
            target = scope.version(rollback.version())
                    .orElseThrow(() -> new Refused(
                            RefusalKind.NOT_FOUND,
                            "Expected version " + rollback.version() + ", and the environment has no such version."))
                    .blueprint();
        } else if (change instanceof Change.Restart restart) {
            target = currentWith(restart.workloadName());
        } else if (change instanceof Change.Scale scale) {
            return scaled(scale);
        } else {
            return change instanceof Change.CopyData ? scope.current() : Blueprint.EMPTY;
        }
        target = target.keepingScalesOf(scope.current());
        checkWhole(target.scaled());
        return target;
    }

    private Blueprint scaled(Change.Scale scale) throws Refused {
        Blueprint current = currentWith(scale.workloadName());
        Workload workload = requireNonNull(current.plan().byName().get(scale.workloadName()));
        if (workload.isJob() || workload.everyNode()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Only a service with a number of replicas can be scaled, and " + workload.name()
                            + (workload.isJob() ? " is a job." : " has 'replicas: all'."),
                    List.of(workload.name()));
        }
        Blueprint target = current.scaling(workload, scale.replicas());
        checkWhole(target.scaled());
        return target;
    }

    /** A rollback runs an old job only when asked to, or where nothing can be left of its work. */
    RollbackJobs jobsOf(Change change, Plan target, Environment environment) {
        if (!(change instanceof Change.Rollback rollback)) {
            return RollbackJobs.NONE;
        }
        Plan current = scope.current().plan();
        boolean fromScratch = !scope.header().release().deployed()
                && environment.volumes().all().isEmpty();
        return new RollbackJobs(
                rollback.runJobs() || fromScratch ? List.of() : jobsOnlyIn(target, current),
                jobsOnlyIn(current, target));
    }

    private static List<String> jobsOnlyIn(Plan plan, Plan other) {
        Map<String, Workload> others = other.byName();
        return plan.workloads().stream()
                .filter(job -> job.isJob()
                        && !job.isScheduled()
                        && !Optional.ofNullable(others.get(job.name()))
                                .map(Fingerprint::of)
                                .equals(Optional.of(Fingerprint.of(job))))
                .map(Workload::name)
                .toList();
    }

    /** Two sound plans can merge into one that is not, so these rules are checked here as well as at the gateway. */
    private void checkWhole(Plan plan) throws Refused {
        if (plan.workloads().isEmpty()) {
            throw new Refused(
                    RefusalKind.INVALID,
                    "Expected a workload, and the plan has none. To remove everything, delete the environment.");
        }
        scope.limits().checkSize(plan, scope.work());
        Set<String> ordered = plan.inDependencyOrder().keySet();
        List<String> stuck = plan.workloads().stream()
                .map(Workload::name)
                .filter(name -> !ordered.contains(name))
                .toList();
        if (!stuck.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "The dependencies of " + String.join(", ", stuck) + " are missing from the plan or form a cycle.",
                    stuck);
        }
    }

    private void checkBaseVersion(@Nullable Long base) throws Refused {
        long version = scope.header().release().version();
        if (base != null && base != version) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected the environment to be at version " + base + ", and it is at version " + version + ".");
        }
    }

    private Blueprint written(Plan plan, boolean refresh, boolean inASession) throws Refused {
        Blueprint current = scope.current();
        if (plan.workloads().stream().anyMatch(workload -> workload.renamedFrom() != null)) {
            new Renames(scope.environment().volumes(), plan).check(current.plan());
        }
        Map<String, Workload> deployed = current.plan().byName();
        List<Workload> workloads = new ArrayList<>();
        Map<String, Source> declared = new TreeMap<>();
        for (Workload written : plan.workloads()) {
            Workload before = deployed.get(written.name());
            Blueprint last = before != null || written.follow().isEmpty()
                    ? current
                    : new FormerBuilds(scope).of(written.name()).orElse(current);
            // A push leaves the source as it was written, and a refresh makes up for one that was never announced.
            Optional<Workload> announced = AnnouncedBuilds.inherit(last, written)
                    .filter(build -> !(refresh
                            && written.source()
                                    .map(Source::place)
                                    .equals(build.source().map(Source::place))));
            Workload workload = announced.orElse(written);
            // A session starts from the announced build, and has not chosen it by leaving it alone.
            boolean leftAlone = inASession && before != null && before.source().equals(workload.source());
            Source replaced = last.declared().get(workload.name());
            if (replaced != null && (announced.isPresent() || leftAlone)) {
                declared.put(workload.name(), replaced);
            }
            // New content under an old name must not replace what holds data, unless that is asked for.
            // An upload cannot have changed, and a second build of it would differ from the first.
            boolean keepsItsDigest = workload.holdsData()
                    || workload.source()
                            .filter(source -> source.kind() == SourceKind.BUILD)
                            .isPresent();
            Workload forerunner = before != null ? before : deployed.get(written.renamedFrom());
            workloads.add(
                    forerunner != null && keepsItsDigest && !refresh ? workload.pinnedLike(forerunner) : workload);
        }
        return new Blueprint(Plan.of(workloads).withText(plan.text()), declared);
    }

    private Blueprint currentWith(String workload) throws Refused {
        if (!scope.current().plan().byName().containsKey(workload)) {
            throw new Refused(
                    RefusalKind.NOT_FOUND,
                    "Expected a workload named " + workload + ", and the current version has none.",
                    List.of(workload));
        }
        return scope.current();
    }
}
