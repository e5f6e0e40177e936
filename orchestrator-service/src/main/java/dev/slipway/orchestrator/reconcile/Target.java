package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import java.util.List;
import java.util.Map;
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
 */
public record Target(
        List<Definition> definitions,
        Predicate<Workload> runs,
        Predicate<Instance> outdated,
        BiPredicate<Instance, Upstreams> hopeless,
        Predicate<Workload> heedsRetryTimes,
        Restraint restraint) {

    /** No job runs, and nothing is replaced or given up unless the plan calls for it. */
    public static Target of(Plan plan) {
        return new Target(
                plan.inDependencyOrder().values().stream().map(Definition::of).toList(),
                job -> false,
                instance -> false,
                (candidate, upstreams) -> false,
                workload -> true,
                Restraint.NONE);
    }

    public Target withRuns(Predicate<Workload> runs) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint);
    }

    public Target withOutdated(Predicate<Instance> outdated) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint);
    }

    public Target withHopeless(BiPredicate<Instance, Upstreams> hopeless) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint);
    }

    public Target withHeedsRetryTimes(Predicate<Workload> heedsRetryTimes) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint);
    }

    public Target withRestraint(Restraint restraint) {
        return new Target(definitions, runs, outdated, hopeless, heedsRetryTimes, restraint);
    }

    /** By workload. */
    public Map<String, String> fingerprints() {
        return definitions.stream()
                .collect(Collectors.toMap(definition -> definition.workload().name(), Definition::fingerprint));
    }
}
