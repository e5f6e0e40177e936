package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.DesiredReplica;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.status.Transfer;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Stops one replica while its data is copied, and keeps all else up. Its dependents run on. */
public record TransferController(String deploymentId, Transfer transfer, Target inForce) implements Controller {

    @Override
    public DesiredState desire(Environment environment, Fleet fleet) {
        boolean awaitsARun =
                runsAwaitedBy(deploymentId, transfer, environment).findAny().isPresent();
        BiPredicate<String, Integer> paused = (workload, replica) -> !awaitsARun && transfer.isOf(workload, replica);
        var draft =
                new Draft(new InstanceDiff(inForce.withPaused(paused), environment, fleet), instance -> false, fleet);
        draft.fillEverySlot(slot -> DesiredReplica.Terms.REPAIR, slot -> Optional.empty(), workload -> false);
        draft.stop(environment.instances().stream()
                .filter(instance -> instance.isUp() && paused.test(instance.workload(), instance.replica())));
        return draft.finish(deploymentId);
    }

    /** The replica stays up for them, since a backup that is under way needs its database. */
    public static Stream<Instance> runsAwaitedBy(String deploymentId, Transfer transfer, Environment environment) {
        return environment.oneOffs().stream()
                .filter(run -> !run.belongsTo(deploymentId)
                        && run.occupiesNode()
                        && environment.usesVolumes(run, transfer.workload(), transfer.replica()));
    }
}
