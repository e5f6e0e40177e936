package dev.slipway.node.driver.container;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.LoopbackPorts;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.schemas.plan.Protocol;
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

    /** Where the node's 127.0.0.1 appears inside. */
    static final String IPV4_GATEWAY = "198.51.100.2";

    /** Where the node's ::1 appears inside. */
    static final String IPV6_GATEWAY = "fd00::2";

    /** As in Docker, since images count on it. It holds in the container's own network alone. */
    private static final String ANY_PORT_FOR_ANY_USER = "--sysctl=net.ipv4.ip_unprivileged_port_start=0";

    private Network() {}

    /** From the host that a dependency advertises to the one that reaches it from a container. */
    static String seenFromInside(String host) {
        if (LoopbackPorts.IPV6_HOSTS.contains(host)) {
            return "[" + IPV6_GATEWAY + "]";
        }
        return LoopbackPorts.IPV4_HOSTS.contains(host) ? IPV4_GATEWAY : host;
    }

    /** The {@link Firewall} narrows the node's loopback down to the ports of the dependencies there. */
    static List<String> options(Launch launch) throws StepFailure {
        for (Map.Entry<String, Map<String, String>> upstream :
                launch.upstreams().entrySet()) {
            for (String address : upstream.getValue().values()) {
                String host = address.substring(0, address.lastIndexOf(':'));
                if (seenFromInside(host).matches("127(\\.\\d+){3}")) {
                    throw new StepFailure(
                            ErrorCode.START_FAILED,
                            "expected %s at an address that a container can reach and found %s; of the node's loopback it reaches only 127.0.0.1"
                                    .formatted(upstream.getKey(), host));
                }
            }
        }
        boolean needsLoopback = !LoopbackPorts.of(launch).equals(LoopbackPorts.NONE);
        List<String> options = new ArrayList<>(List.of(
                "--network=" + ISOLATED + ",allow_host_loopback=" + needsLoopback,
                Firewall.NO_RAW_SOCKETS,
                ANY_PORT_FOR_ANY_USER));
        Map<String, Integer> inside = portsInside(launch);
        launch.ports()
                .forEach((name, port) -> options.add(
                        "--publish=" + new Endpoint(launch.listenHost(), port, true).address() + ":" + inside.get(name)
                                + (requireNonNull(launch.definition().getPorts().get(name))
                                                        .getProtocol()
                                                == Protocol.UDP
                                        ? "/udp"
                                        : "")));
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
