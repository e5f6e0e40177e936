package dev.slipway.orchestrator.deployment;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.DeploymentPhase;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Generation;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.plan.WorkloadType;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.reconcile.Faults;
import dev.slipway.orchestrator.reconcile.OneOffs;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.Transfer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Takes a transfer's data from its volumes to an archive at the gateways, or back, or both. Each way is an errand: a job that
 * the node does itself. Nothing is replaced or deleted before the copy has been verified where it is going.
 */
record DataCopy(DeploymentLog log, Applier applier, Fleet fleet) {

    /** Returns why the transfer has failed, if it has. */
    Optional<Failure> advance() {
        Environment environment = log.scope().environment();
        Transfer transfer = transfer();
        VolumeLocation location = environment
                .volumes()
                .find(transfer.workload(), transfer.replica())
                .orElse(null);
        if (location == null) {
            return Optional.of(
                    Failure.of(ErrorCode.NODE_LOST, "The node with the data has been forgotten.", transfer.workload()));
        }
        boolean packing = transfer.sha256() == null;
        String node = packing ? location.node() : requireNonNullElse(transfer.toNode(), location.node());
        Instance errand = environment.oneOffs().stream()
                .filter(instance -> instance.belongsTo(log.id())
                        && packing == (instance.spec().sha256() == null))
                .findFirst()
                .orElse(null);
        if (errand == null) {
            return beginOn(node, location, environment);
        } else if (errand.run().completed()) {
            return packing ? packed(errand) : unpacked(location);
        }
        Optional<Failure> fault = OneOffs.faultOf(errand, fleet);
        fault.ifPresent(cause -> applier.apply(List.of(new Action.Fail(errand.generation(), cause, null))));
        if (fault.isEmpty() && errand.is(Phase.PREPARE) && errand.isPrepared()) {
            if (!packing) {
                log.update(deployment -> deployment.withPhase(DeploymentPhase.PURGING));
                log.tell("Putting the data in place; it is too late to cancel");
            }
            applier.apply(List.of(new Action.Start(errand.generation(), Map.of(), Map.of(), Map.of(), Duration.ZERO)));
        }
        return fault;
    }

    /** Once nothing on that node uses the volumes. A run that does is waited for. */
    private Optional<Failure> beginOn(String node, VolumeLocation location, Environment environment) {
        Transfer transfer = transfer();
        if (fleet.find(node).isEmpty() || fleet.isTimedOut(node)) {
            return Optional.of(Failure.of(
                    ErrorCode.NODE_LOST,
                    "Expected node " + node + " to copy the data, and it is gone.",
                    transfer.workload()));
        }
        List<Instance> users = environment.allInstances().stream()
                .filter(instance -> instance.occupiesNode()
                        && node.equals(instance.node())
                        && environment.usesVolumes(instance, transfer.workload(), transfer.replica()))
                .toList();
        if (!users.isEmpty()) {
            return users.stream().filter(Timeouts::isUnanswered).findFirst().map(Faults::unanswered);
        }
        Map<String, String> folders = transfer.volume() != null
                ? Map.of(transfer.volume(), "")
                : location.withData().stream().collect(Collectors.toMap(name -> name, name -> name));
        Workload owner = log.scope().current().plan().byName().get(transfer.workload());
        Workload job = Workload.forErrand(
                transfer.workload(),
                folders,
                transfer.sha256(),
                owner != null && owner.type() != WorkloadType.CONTAINER);
        Instance errand = Instance.unplaced(
                        environment.nextGeneration(),
                        Definition.of(job),
                        transfer.replica(),
                        node,
                        new Owner(log.id(), Role.NEW),
                        environment.now())
                .asOneOffFor(log.id());
        applier.apply(List.of(
                new Action.Create(errand),
                new Action.Prepare(
                        errand.generation(),
                        node,
                        job,
                        new Generation.Peers(List.of(), List.of()),
                        transfer.sha256() == null ? Generation.Errand.PACK : Generation.Errand.UNPACK)));
        return Optional.empty();
    }

    /** A digest that a linked node only names may be that of someone else's upload. */
    private Optional<Failure> packed(Instance errand) {
        Report report = requireNonNull(errand.report());
        String sha256 = report.sha256();
        if (sha256 == null || report.digestUnproven()) {
            return Optional.of(errand.failing(
                    ErrorCode.INTERNAL,
                    "Expected the node to have uploaded an archive, and the gateway has none from it."));
        }
        Transfer packed = transfer().withSha256(sha256);
        boolean done = packed.kind() == Transfer.Kind.EXPORT;
        log.updateOutcome(outcome -> outcome.withTransfer(done ? packed.asDone() : packed));
        return done ? Optional.empty() : advance();
    }

    private Optional<Failure> unpacked(VolumeLocation location) {
        Transfer done = transfer().asDone();
        if (done.toNode() != null) {
            applier.apply(List.of(new Action.Relocate(location, done.toNode(), log.id())));
        }
        log.update(deployment ->
                deployment.withPhase(DeploymentPhase.FORWARD).withOutcome(outcome -> outcome.withTransfer(done)));
        log.tell("The data is in place");
        return Optional.empty();
    }

    private Transfer transfer() {
        return log.get().transferUnderWay().orElseThrow();
    }
}
