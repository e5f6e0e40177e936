package dev.slipway.node.driver.container;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.LoopbackPorts;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.ExposedPorts;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a container's network lets through from its start on.
 *
 * @param loopback the node's own ports that its variables name
 * @param named whether it has neighbours or exposed ports, whose rules change while it runs
 */
record Openings(String listenHost, List<Forward> forwards, LoopbackPorts loopback, boolean named) {

    static final Openings NONE = new Openings("", List.of(), LoopbackPorts.NONE, false);

    /** @param exposed whether only the environment's own nodes may connect */
    record Forward(int port, int inside, String protocol, boolean exposed) {}

    static Openings of(Launch launch) throws StepFailure {
        for (Map.Entry<String, Map<String, String>> upstream :
                launch.upstreams().entrySet()) {
            for (String address : upstream.getValue().values()) {
                String host = address.substring(0, address.lastIndexOf(':'));
                if (Network.seenFromInside(host).matches("127(\\.\\d+){3}")) {
                    throw new StepFailure(
                            ErrorCode.START_FAILED,
                            "expected %s at an address that a container can reach and found %s; of the node's loopback it reaches only 127.0.0.1"
                                    .formatted(upstream.getKey(), host));
                }
            }
        }
        Workload definition = launch.definition();
        List<Forward> forwards = new ArrayList<>();
        portsInside(launch)
                .forEach((name, inside) -> forwards.add(new Forward(
                        requireNonNull(launch.ports().get(name)),
                        inside,
                        requireNonNull(definition.getPorts().get(name)).getProtocol() == Protocol.UDP ? "udp" : "tcp",
                        ExposedPorts.isOne(name))));
        return new Openings(
                launch.listenHost(),
                forwards,
                LoopbackPorts.of(launch),
                !definition.getDependsOn().isEmpty()
                        || !definition.getLinks().isEmpty()
                        || !definition.getExpose().isEmpty());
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

    List<Forward> exposed() {
        return forwards.stream().filter(Forward::exposed).toList();
    }
}
