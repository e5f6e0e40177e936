package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.schemas.status.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A container's network, which slirp4netns provides from user space: it needs no bridge, route or firewall rule on the
 * node. The addresses are from a block kept for documentation, so that they hide no dependency.
 */
final class Network {

    static final String ISOLATED = "slirp4netns:cidr=198.51.100.0/24";

    /** Where the node's 127.0.0.1 and ::1 appear inside. */
    private static final Map<String, String> GATEWAYS =
            Map.of("127.0.0.1", "198.51.100.2", "localhost", "198.51.100.2", "[::1]", "[fd00::2]");

    private Network() {}

    /** From the host that a dependency advertises to the one that reaches it from a container. */
    static String seenFromInside(String host) {
        return GATEWAYS.getOrDefault(host, host);
    }

    /** The node's loopback is open only to a container that has a dependency there. */
    static List<String> options(Launch launch) throws StepFailure {
        boolean needsLoopback = false;
        for (Map.Entry<String, Map<String, String>> upstream :
                launch.upstreams().entrySet()) {
            for (String address : upstream.getValue().values()) {
                String host = address.substring(0, address.lastIndexOf(':'));
                if (GATEWAYS.containsKey(host)) {
                    needsLoopback = true;
                } else if (host.matches("127(\\.\\d+){3}")) {
                    throw new StepFailure(
                            ErrorCode.START_FAILED,
                            "expected %s at an address that a container can reach and found %s; of the node's loopback it reaches only 127.0.0.1"
                                    .formatted(upstream.getKey(), host));
                }
            }
        }
        List<String> options =
                new ArrayList<>(List.of("--network=" + ISOLATED + ",allow_host_loopback=" + needsLoopback));
        Map<String, Integer> inside = portsInside(launch);
        launch.ports()
                .forEach((name, port) -> options.add("--publish="
                        + new Endpoint(launch.listenHost(), port, true).address() + ":" + inside.get(name)));
        return options;
    }

    /** A port without a target has the same number inside as on the node. */
    static Map<String, Integer> portsInside(Launch launch) {
        Map<String, Integer> inside = new TreeMap<>(launch.ports());
        launch.definition().getPorts().forEach((name, port) -> {
            if (port.getTarget() != null) {
                inside.put(name, port.getTarget());
            }
        });
        return inside;
    }
}
