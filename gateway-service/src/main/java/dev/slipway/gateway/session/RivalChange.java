package dev.slipway.gateway.session;

import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The version that last changed a workload which a session has changed too. */
@Schema(name = "RivalChange")
record RivalChange(String workload, long version, String actor) {

    /** Leaves out a conflict whose versions are no longer kept. */
    static List<RivalChange> of(SessionView session, String environment, Environments environments) {
        if (session.getConflicts().isEmpty()) {
            return List.of();
        }
        Map<String, RivalChange> found = new TreeMap<>();
        Optional<VersionView> later = environments.version(
                environment, environments.get(environment).getStatus().getVersion());
        while (later.isPresent()
                && later.get().getVersion() > session.getBaseVersion()
                && found.size() < session.getConflicts().size()) {
            VersionView version = later.get();
            Optional<VersionView> earlier = environments.version(environment, version.getVersion() - 1);
            session.getConflicts().stream()
                    .filter(name -> !workloadIn(version, name).equals(earlier.flatMap(was -> workloadIn(was, name))))
                    .forEach(name ->
                            found.putIfAbsent(name, new RivalChange(name, version.getVersion(), version.getActor())));
            later = earlier;
        }
        return List.copyOf(found.values());
    }

    private static Optional<Workload> workloadIn(VersionView version, String name) {
        return version.getPlan().getWorkloads().stream()
                .filter(workload -> workload.getName().equals(name))
                .findFirst();
    }
}
