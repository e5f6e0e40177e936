package dev.slipway.orchestrator.artifact;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.VersionRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the builds of another environment's version into a plan, and leaves all its settings as they are.
 *
 * @param builds that version's workloads, of which only the names, types and artifacts count
 */
public record Promotion(VersionRef from, Plan builds) {
    public Blueprint onto(Blueprint base) throws Refused {
        Map<String, Workload> workloads = base.plan().byName();
        Map<String, Source> declared = new HashMap<>(base.declared());
        List<Workload> promoted = builds.workloads().stream()
                .filter(build -> hasArtifact(workloads.get(build.name())))
                .toList();
        if (promoted.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected a workload with an artifact that version %d of %s has too, and none is deployed here. Deploy the plan first, since a promotion brings only builds."
                            .formatted(from.version(), from.environment()));
        }
        for (Workload build : promoted) {
            Workload own = requireNonNull(workloads.get(build.name()));
            Source written = declared.getOrDefault(own.name(), own.source().orElseThrow());
            check(own, written, build);
            if (own.follow().isPresent()) {
                declared.put(own.name(), written);
            }
            workloads.put(own.name(), own.withBuildOf(build));
        }
        return new Blueprint(Plan.of(workloads.values()), declared);
    }

    /** What it leaves out. */
    public List<String> warnings(Plan target) {
        Map<String, Workload> own = target.byName();
        Set<String> theirs = builds.byName().keySet();
        return Stream.concat(
                        theirs.stream()
                                .filter(name -> !hasArtifact(own.get(name)))
                                .map(name -> "%s of %s is not promoted, since it is not deployed here with an artifact."
                                        .formatted(name, from.environment())),
                        own.values().stream()
                                .filter(workload -> hasArtifact(workload) && !theirs.contains(workload.name()))
                                .map(workload -> "%s keeps its build, since that version of %s has none for it."
                                        .formatted(workload.name(), from.environment())))
                .toList();
    }

    private static boolean hasArtifact(@Nullable Workload workload) {
        return workload != null && workload.artifact() != null;
    }

    private void check(Workload own, Source written, Workload build) throws Refused {
        if (own.type() != build.type()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "%s is of the type %s here, and of the type %s in %s."
                            .formatted(
                                    own.name(),
                                    Wording.lower(own.type()),
                                    Wording.lower(build.type()),
                                    from.environment()),
                    List.of(own.name()));
        } else if (AnnouncedBuilds.wouldLeakAuth(own, written, build.source().orElseThrow())) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "%s has 'auth', which goes only to the hosts that its plan names, and its build in %s is on another."
                            .formatted(own.name(), from.environment()),
                    List.of(own.name()));
        }
    }
}
