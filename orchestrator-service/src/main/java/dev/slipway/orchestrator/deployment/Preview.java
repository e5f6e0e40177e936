package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.artifact.Promotion;
import dev.slipway.orchestrator.controller.Itinerary;
import dev.slipway.orchestrator.controller.RolloutController;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.PlanComparison;
import dev.slipway.orchestrator.plan.PlanDiff;
import dev.slipway.orchestrator.reconcile.Forecast;
import dev.slipway.orchestrator.reconcile.MissingSecrets;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RollbackJobs;
import dev.slipway.orchestrator.status.VolumeStatus;
import dev.slipway.orchestrator.volume.Inventory;
import dev.slipway.orchestrator.volume.Renames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a deployment would do. It comes from the code that would do the work.
 *
 * @param purgedVolumes what it would delete, whichever version left it
 * @param keptVolumes what would stay on nodes although the outcome has no use for it
 */
public record Preview(
        PlanDiff diff,
        List<VolumeStatus> purgedVolumes,
        List<VolumeStatus> keptVolumes,
        List<String> warnings,
        List<String> checkpoints,
        RollbackJobs jobs) {

    /** Only a dry run is refused for a missing secret, since a node may have a file that it has not reported yet. */
    public static Preview of(Change change, @Nullable Plan plan, EnvironmentScope scope, Fleet fleet) throws Refused {
        var targets = new Targets(scope);
        Blueprint target = targets.of(change, plan);
        Environment environment = scope.environment();
        MissingSecrets missing = MissingSecrets.of(target.plan(), environment, fleet);
        if (!missing.workloads().isEmpty()) {
            throw new Refused(RefusalKind.INVALID, missing.message(), missing.workloads());
        }
        RollbackJobs jobs = targets.jobsOf(change, target.plan(), environment);
        var forecast = new Forecast(
                RolloutController.targetOf(change, target.scaled(), Long.MAX_VALUE, jobs), environment, fleet);
        forecast.checkVolumes();
        forecast.checkAddresses();

        Map<String, String> remarks = new HashMap<>();
        target.declared()
                .keySet()
                .forEach(name -> remarks.put(
                        name, "runs the build that was last announced for it, not the one that the plan names"));
        List<String> warnings = new ArrayList<>(
                change instanceof Change.Delete delete && !delete.abandon()
                        ? forecast.warningsForADeletion()
                        : forecast.warnings());
        new Locks(scope).whyClosed().ifPresent(why -> warnings.add(0, "It would be refused, since " + why));
        scope.running()
                .ifPresent(ahead -> warnings.add("The deployment " + ahead.id()
                        + " is under way and goes first. This preview is against the version before it."));
        if (change instanceof Change.Promote promote) {
            warnings.addAll(new Promotion(promote.promotedFrom(), requireNonNull(plan)).warnings(target.plan()));
        }
        warnings.addAll(remarksOnScales(scope.current(), target, change));
        warnings.addAll(new Renames(environment.volumes(), target.plan()).remarks());
        Plan current = scope.current().scaled();
        List<String> checkpoints =
                new Itinerary(change, Target.of(target.scaled()), Target.of(current)).describe(environment, fleet);
        var inventory = new Inventory(environment, target.atItsWidest());
        return new Preview(
                PlanComparison.between(current, target.scaled(), remarks),
                change.purge() ? inventory.purgeable(fleet) : List.of(),
                change.purge() ? inventory.keptByPurge(fleet) : inventory.unused(),
                warnings,
                checkpoints,
                jobs);
    }

    private static List<String> remarksOnScales(Blueprint current, Blueprint target, Change change) {
        return target.plan().workloads().stream()
                .filter(workload -> !change.keepsThePlan() && current.scales().containsKey(workload.name()))
                .map(workload -> (target.scales().containsKey(workload.name())
                                ? "%s stays scaled to %d, although the plan has %s."
                                : "%s is no longer scaled to %d, since the plan now has %s.")
                        .formatted(
                                workload.name(),
                                current.scales().get(workload.name()),
                                "replicas: " + (workload.everyNode() ? "all" : workload.replicas())))
                .toList();
    }
}
