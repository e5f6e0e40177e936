package dev.slipway.model;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.Front;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.ProxyMode;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What a plan means where it is silent. */
final class Defaults {

    static final long STALL_TIMEOUT_MILLIS = 120_000;
    static final long STOP_TIMEOUT_MILLIS = 30_000;
    static final long START_TIMEOUT_MILLIS = 300_000;
    static final long GRACE_MILLIS = 2_000;
    static final long SETTLE_MILLIS = 10_000;

    static final long DRAIN_MILLIS = 30_000;

    private Defaults() {}

    /** HTTP where the plan shows that the port speaks it. TCP carries anything, and counts no requests. */
    static ProxyMode proxyMode(String port, Front front, HealthCheck health) {
        boolean checked = health.getKind() == CheckKind.HTTP && port.equals(health.getPort());
        if (port.equals("grpc")) {
            return ProxyMode.H2C;
        }
        return !front.getHosts().isEmpty() || (checked ? !health.getHttps() : port.equals("http"))
                ? ProxyMode.HTTP
                : ProxyMode.TCP;
    }

    static long minUptimeMillis(CheckKind check) {
        return check == CheckKind.HTTP || check == CheckKind.TCP || check == CheckKind.COMMAND ? 0 : 2_000;
    }

    /** The names of the ports that take a connection. */
    static Set<String> checkable(Map<String, Port> ports) {
        return ports.keySet().stream()
                .filter(name -> requireNonNull(ports.get(name)).getProtocol() == Protocol.TCP)
                .collect(Collectors.toSet());
    }

    /** The port that an HTTP check asks: the only one, or the one named {@code http}. */
    static Optional<String> healthPort(Set<String> ports) {
        return ports.stream()
                .filter(name -> ports.size() == 1 || name.equals("http"))
                .findFirst();
    }
}
