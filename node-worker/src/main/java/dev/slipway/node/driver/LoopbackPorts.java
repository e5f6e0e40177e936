package dev.slipway.node.driver;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The ports of the node's loopback on which a workload's dependencies listen. A workload with a network of its own
 * reaches these and no others.
 *
 * @param ipv4 those on 127.0.0.1
 * @param ipv6 those on ::1
 */
public record LoopbackPorts(List<Integer> ipv4, List<Integer> ipv6) {

    public static final LoopbackPorts NONE = new LoopbackPorts(List.of(), List.of());

    /** How a dependency's address spells each of the two. */
    public static final Set<String> IPV4_HOSTS = Set.of("127.0.0.1", "localhost");

    public static final Set<String> IPV6_HOSTS = Set.of("[::1]");

    public static LoopbackPorts of(Launch launch) {
        List<String> addresses = launch.upstreams().values().stream()
                .map(Map::values)
                .flatMap(Collection::stream)
                .toList();
        return new LoopbackPorts(portsOn(IPV4_HOSTS, addresses), portsOn(IPV6_HOSTS, addresses));
    }

    private static List<Integer> portsOn(Set<String> hosts, List<String> addresses) {
        return addresses.stream()
                .filter(address -> hosts.contains(address.substring(0, address.lastIndexOf(':'))))
                .map(address -> Integer.valueOf(address.substring(address.lastIndexOf(':') + 1)))
                .distinct()
                .sorted()
                .toList();
    }
}
