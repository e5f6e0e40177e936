package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Plan;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An instance would have to start on a node that can use no address of one of its dependencies. */
public record AddressConflict(String workload, String message) {

    /**
     * The first that a deployment of this plan would run into, by the placement that it would make. A source without a digest
     * counts as new content. Nothing is changed.
     *
     * @param restart a workload whose instances would all be replaced
     */
    public static Optional<AddressConflict> find(Plan plan, @Nullable String restart, Roster roster, Fleet fleet) {
        if (plan.getWorkloads().stream()
                .allMatch(workload -> workload.getDependsOn().isEmpty())) {
            return Optional.empty();
        }
        var goal = new Goal(Goal.Mode.FORWARD, plan, null, restart, Long.MAX_VALUE, false);
        return ReplicaScheduler.schedule(
                        goal, Survey.forgivingFailures(goal, roster, fleet), roster.environment(), fleet)
                .firstConflict();
    }

    static AddressConflict of(String workload, NodeFacts node, String dependency, NodeAddress address) {
        String here = node.getStatus().getId();
        String there = address.nodeId();
        String cause = address.isLoopback() ? "a loopback address of another machine" : "behind NAT at another site";
        String remedy = NodeAddress.of(address.node()).isUsableFrom(node)
                ? "Restart %s, which then gets the present slipway.node.advertise-host of %s."
                        .formatted(dependency, there)
                : "Set slipway.node.advertise-host on %s to an address that %s can reach, or run both on one machine."
                        .formatted(there, here);
        return new AddressConflict(
                workload,
                "%s on node %s cannot use %s, the address of %s on node %s, which is %s. %s"
                        .formatted(workload, here, address.host(), dependency, there, cause, remedy));
    }
}
