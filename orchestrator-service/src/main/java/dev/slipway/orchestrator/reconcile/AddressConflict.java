package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.NodeAddress;

/** An instance would have to start on a node that can use no address of one of its dependencies. */
record AddressConflict(String workload, String message) {

    static AddressConflict of(String workload, Node node, String dependency, NodeAddress address) {
        String here = node.id();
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
