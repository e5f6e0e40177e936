package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A plan, and what a controller counts as meeting it.
 *
 * @param definitions each after those that it depends on
 * @param runs given a job, whether it is run where it has not been
 * @param outdated instances that must be replaced although they have the right definition
 * @param hopeless instances on their way that nobody should wait for any longer
 * @param heedsRetryTimes whether an empty slot waits after a failure, or is tried again at once
 * @param paused given a workload and a replica, whether it is stopped while its data is copied
 */
public record Target(
        List<Definition> definitions,
        Predicate<Workload> runs,
        Predicate<Instance> outdated,
        BiPredicate<Instance, Upstreams> hopeless,
        Predicate<Workload> heedsRetryTimes,
        Restraint restraint,
        BiPredicate<String, Integer> paused) {

    /** No job runs, and nothing is replaced or given up unless the plan calls for it. */
    public static Target of(Plan plan) {
        return new Target(
                plan.inDependencyOrder().values().stream().map(Definition::of).toList(),
                job -> false,
                instance -> false,
                (candidate, upstreams) -> false,
                workload -> true,
                Restraint.NONE,
                (workload, replica) -> false);
    }

    public Target withRuns(Predicate<Workload> runs) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Target withOutdated(Predicate<Instance> outdated) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Target withHopeless(BiPredicate<Instance, Upstreams> hopeless) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Target withHeedsRetryTimes(Predicate<Workload> heedsRetryTimes) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Target withRestraint(Restraint restraint) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Target withPaused(BiPredicate<String, Integer> paused) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint, paused);
    }

    public Set<String> names() {
        return definitions.stream()
                .map(definition -> definition.workload().name())
                .collect(Collectors.toSet());
    }

    /** By workload. */
    public Map<String, String> fingerprints() {
        return definitions.stream()
                .collect(Collectors.toMap(definition -> definition.workload().name(), Definition::fingerprint));
    }
}
