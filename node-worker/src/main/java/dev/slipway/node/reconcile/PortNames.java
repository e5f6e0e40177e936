package dev.slipway.node.reconcile;

import dev.slipway.schemas.plan.ExposedPorts;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What a user may call a port that is to be forwarded. */
final class PortNames {

    private PortNames() {}

    /** Its name and each of its numbers. None, unless it is for TCP. */
    static List<String> of(String name, Workload definition, int onTheNode) {
        Port port = Optional.ofNullable(definition.getPorts().get(name))
                .or(() -> ExposedPorts.parse(name))
                .orElseThrow();
        return port.getProtocol() != Protocol.TCP
                ? List.of()
                : Stream.of(
                                name,
                                onTheNode,
                                port.getTarget(),
                                port.getFront() == null ? null : port.getFront().getStable())
                        .filter(Objects::nonNull)
                        .map(String::valueOf)
                        .toList();
    }
}
