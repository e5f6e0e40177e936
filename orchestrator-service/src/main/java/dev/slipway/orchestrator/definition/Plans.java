package dev.slipway.orchestrator.definition;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Questions about plans and workloads, and changed copies of them. */
public final class Plans {

    private Plans() {}

    public static Plan of(Collection<Workload> workloads) {
        return new Plan(new ArrayList<>(workloads));
    }

    public static Plan empty() {
        return of(List.of());
    }

    /** In the plan's order. */
    public static Map<String, Workload> byName(Plan plan) {
        Map<String, Workload> workloads = new LinkedHashMap<>();
        plan.getWorkloads().forEach(workload -> workloads.put(workload.getName(), workload));
        return workloads;
    }

    /** Each workload after those that it depends on. One whose dependency is missing or circular is left out. */
    public static Map<String, Workload> inDependencyOrder(Plan plan) {
        Map<String, Workload> ordered = new LinkedHashMap<>();
        int before;
        do {
            before = ordered.size();
            for (Workload workload : plan.getWorkloads()) {
                if (ordered.keySet().containsAll(workload.getDependsOn())) {
                    ordered.putIfAbsent(workload.getName(), workload);
                }
            }
        } while (ordered.size() > before && ordered.size() < plan.getWorkloads().size());
        return ordered;
    }

    /** For each workload, those that it depends on, also through others. Sorted. */
    public static Map<String, Set<String>> allDependencies(Plan plan) {
        Map<String, Set<String>> all = new HashMap<>();
        for (Workload workload : inDependencyOrder(plan).values()) {
            Set<String> names = new TreeSet<>(workload.getDependsOn());
            workload.getDependsOn().forEach(direct -> names.addAll(all.getOrDefault(direct, Set.of())));
            all.put(workload.getName(), names);
        }
        return all;
    }

    public static Optional<String> follow(Workload workload) {
        return Optional.ofNullable(workload.getArtifact()).map(Artifact::getFollow);
    }

    public static Optional<Source> source(Workload workload) {
        return Optional.ofNullable(workload.getArtifact()).map(Artifact::getSource);
    }

    /** A source that a node has yet to look up: it has no digest, or one that was written for another source. */
    public static Optional<Source> unpinnedSource(Workload workload) {
        return source(workload).filter(source -> source.getSha256() == null || Sources.isStale(source));
    }

    public static @Nullable String digest(Workload workload) {
        return source(workload)
                .filter(source -> !Sources.isStale(source))
                .map(Source::getSha256)
                .orElse(null);
    }

    public static Workload withSource(Workload workload, Source source) {
        Workload copy = Workload.newBuilder(workload).build();
        Objects.requireNonNull(copy.getArtifact()).setSource(source);
        return copy;
    }

    public static Workload pinned(Workload workload, @Nullable String sha256, @Nullable String revision) {
        Source source = source(workload).orElseThrow();
        return withSource(
                workload,
                Source.newBuilder(source)
                        .setSha256(sha256)
                        .setRevision(revision)
                        .setPinState(Sources.isStale(source) ? PinState.UNCONFIRMED : source.getPinState())
                        .build());
    }

    /** The workload with the other's digest, if it has none itself and both name one place. */
    public static Workload pinnedLike(Workload workload, Workload other) {
        return unpinnedSource(workload)
                .flatMap(unpinned -> source(other).filter(known -> names(unpinned, known)))
                .map(known -> pinned(workload, known.getSha256(), known.getRevision()))
                .orElse(workload);
    }

    /** Whether a source as someone wrote it, perhaps without a digest, stands for one that is known. */
    public static boolean names(Source written, Source known) {
        String sha256 = written.getSha256();
        String revision = written.getRevision();
        return place(written).equals(place(known))
                && (sha256 == null || sha256.equals(known.getSha256()))
                && (revision == null || revision.equals(known.getRevision()));
    }

    /** Equal for two workloads that one look-up serves. Empty for one that needs none. */
    public static Optional<List<Object>> lookUp(Workload workload) {
        return unpinnedSource(workload)
                .map(source -> List.of(
                        place(source),
                        Optional.ofNullable(source.getRevision()),
                        Optional.ofNullable(source.getSha256()),
                        source.getPinState()));
    }

    /** A source apart from what pins it. */
    public static List<Object> place(Source source) {
        return List.of(source.getKind(), source.getLocation(), Optional.ofNullable(source.getGit()));
    }

    /** A guest is not told the addresses of its dependencies, so a change in those does not restart it. */
    public static boolean isVm(Workload workload) {
        return workload.getType() == WorkloadType.VM;
    }

    public static boolean isJob(Workload workload) {
        return workload.getLifecycle() == Lifecycle.JOB;
    }

    /** Whether nothing in its definition ties an instance to the node that it is on. */
    public static boolean isMovable(Workload workload) {
        return !workload.getEveryNode() && workload.getNode() == null && !hasVolumes(workload);
    }

    public static boolean hasVolumes(Workload workload) {
        return !Volumes.of(workload).isEmpty();
    }

    /** Whether a new artifact could harm what it has stored. A stack is there to be updated. */
    public static boolean holdsData(Workload workload) {
        return hasVolumes(workload) && workload.getType() != WorkloadType.HEAT;
    }

    public static List<Integer> publishedPorts(Workload workload) {
        return workload.getPorts().values().stream()
                .map(Port::getPublished)
                .filter(Objects::nonNull)
                .toList();
    }
}
