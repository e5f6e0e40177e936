package dev.slipway.orchestrator.artifact;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Interest;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.state.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The announced builds of workloads that have been removed, so that adding one again does not bring an older build back. */
public record FormerBuilds(EnvironmentScope scope) {

    /** Environment, workload: a plan of that one workload. */
    public static final Table<Blueprint> TABLE = new Table<>("former", Blueprint.class);

    /** Call it before a new plan, or the empty one of a deletion, comes into force. Beyond the limit on workloads, no more are noted. */
    public void note(Plan next) {
        Blueprint current = scope.current();
        Set<String> staying = next.byName().keySet();
        all().stream().map(FormerBuilds::nameIn).filter(staying::contains).forEach(this::forget);
        current.plan().workloads().stream()
                .filter(workload ->
                        !staying.contains(workload.name()) && current.declared().containsKey(workload.name()))
                .limit(Math.max(0, scope.limits().workloads() - all().size()))
                .forEach(workload -> scope.work()
                        .put(
                                TABLE.key(scope.name(), workload.name()),
                                new Blueprint(
                                        Plan.of(List.of(workload)),
                                        Map.of(
                                                workload.name(),
                                                requireNonNull(
                                                        current.declared().get(workload.name()))))));
    }

    public Optional<Blueprint> of(String workload) {
        return scope.work().get(TABLE.key(scope.name(), workload));
    }

    /** The names under which those builds were announced. */
    public Stream<String> artifacts() {
        return all().stream().flatMap(former -> former.interests().stream()).map(Interest::artifact);
    }

    public void forgetAll() {
        all().stream().map(FormerBuilds::nameIn).forEach(this::forget);
    }

    private void forget(String workload) {
        scope.work().delete(TABLE.key(scope.name(), workload));
    }

    private List<Blueprint> all() {
        return scope.work().all(TABLE.key(scope.name()));
    }

    private static String nameIn(Blueprint former) {
        return former.plan().workloads().get(0).name();
    }
}
