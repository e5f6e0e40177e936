package dev.slipway.orchestrator.controller;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Fingerprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Source;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a deployment's instances have shown of its plan's sources.
 *
 * @param plan with the digests that have been found, and the pins that have been confirmed
 */
public record PinDiscovery(Plan plan, List<Action.Pin> actions) {

    public static PinDiscovery of(Plan target, Environment environment, String deploymentId) {
        Plan plan = target;
        List<Action.Pin> actions = new ArrayList<>();
        Set<List<String>> prepared = new HashSet<>();
        for (Instance instance : environment.instances()) {
            Workload pinned = foundBy(instance, plan, deploymentId).orElse(null);
            if (pinned != null) {
                // Every workload that names the same place gets the digest that one node found.
                Optional<List<Object>> lookUp =
                        requireNonNull(plan.byName().get(instance.workload())).lookUp();
                plan = plan.map(workload -> workload.lookUp().equals(lookUp) ? workload.pinnedLike(pinned) : workload);
                actions.add(new Action.Pin(instance.generation(), pinned));
            }

            if (instance.mayServe()
                    && hasShown(
                            instance,
                            pinned != null ? pinned.digest() : instance.spec().sha256())) {
                prepared.add(List.of(
                        instance.workload(),
                        pinned != null
                                ? Fingerprint.of(pinned)
                                : instance.spec().fingerprint()));
            }
        }
        return new PinDiscovery(confirm(plan, prepared), actions);
    }

    /** Workloads that share a build share its confirmation, or their nodes could not get it and would build another. */
    private static Plan confirm(Plan plan, Set<List<String>> prepared) {
        Predicate<Workload> shown = workload ->
                !workload.isConfirmed() && prepared.contains(List.of(workload.name(), Fingerprint.of(workload)));
        List<Source> builds = plan.workloads().stream()
                .filter(shown)
                .flatMap(workload -> workload.source().filter(Source::isBuilt).stream())
                .toList();
        return plan.map(workload -> shown.test(workload)
                        || workload.source()
                                .filter(own ->
                                        own.sha256() != null && builds.stream().anyMatch(own::names))
                                .isPresent()
                ? workload.confirmed()
                : workload);
    }

    /** A digest is reported sooner, but only a prepared instance shows that the environment may have the content. */
    private static boolean hasShown(Instance instance, @Nullable String sha256) {
        Report report = instance.report();
        return sha256 != null
                && instance.isPrepared()
                && report != null
                && sha256.equals(report.sha256())
                && !report.digestUnproven();
    }

    private static Optional<Workload> foundBy(Instance instance, Plan plan, String deploymentId) {
        Report report = instance.report();
        if (report == null
                || report.sha256() == null
                || instance.spec().sha256() != null
                || !instance.wasStartedBy(deploymentId)
                || !instance.mayServe()) {
            return Optional.empty();
        }
        return Optional.ofNullable(plan.byName().get(instance.workload()))
                .filter(asked -> asked.unpinnedSource().isPresent() && instance.isOf(Definition.of(asked)))
                // A build may differ each time, and a gateway hands it out only once its pin is confirmed.
                .filter(asked ->
                        instance.isPrepared() || !asked.source().orElseThrow().isBuilt())
                .map(asked -> asked.pinned(
                        report.sha256(), asked.source().map(Source::revision).orElse(report.revision())));
    }
}
