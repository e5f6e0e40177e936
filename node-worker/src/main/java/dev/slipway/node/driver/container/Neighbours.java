package dev.slipway.node.driver.container;

import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.Neighbour;
import dev.slipway.schemas.node.Route;
import dev.slipway.schemas.plan.Protocol;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A briefing in addresses. Each neighbour gets one in the container's own subnet, which stays the same while the container
 * runs, since programs look a name up only once. The {@link Firewall} leads it to wherever the neighbour is.
 *
 * @param hosts the lines of {@code /etc/hosts}
 * @param callers the addresses from which exposed ports may be reached
 */
record Neighbours(String hosts, List<Lead> leads, List<InetAddress> callers) {

    private static final int FIRST = 4;
    private static final int OWN = 100;
    private static final int MOST = 250;

    /** From one port of a neighbour's address, in one version of IP. */
    record Lead(boolean ipv6, String address, String protocol, int port, List<Target> targets) {}

    /** @param host as the container sees it, and as iptables spells it before a port */
    record Target(String host, int port) {

        boolean isIpv6() {
            return host.startsWith("[");
        }
    }

    /** @param table the workloads that have been given an address, in that order */
    static Neighbours of(String self, Briefing briefing, Path table) throws IOException {
        List<String> numbered = number(
                briefing.getNeighbours().stream().map(Neighbour::getWorkload).toList(), table);
        var hosts = new StringBuilder("127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"
                + Network.OWN_ADDRESS + " " + self + "\n");
        List<Lead> leads = new ArrayList<>();
        for (Neighbour neighbour : briefing.getNeighbours()) {
            int index = numbered.indexOf(neighbour.getWorkload());
            List<Lead> own = neighbour.getRoutes().stream()
                    .flatMap(route -> leads(route, index))
                    .toList();
            boolean ipv6Alone = !own.isEmpty() && own.stream().allMatch(Lead::ipv6);
            String address = neighbour.getWorkload().equals(self) ? Network.OWN_ADDRESS : address(index, ipv6Alone);
            neighbour
                    .getNames()
                    .forEach(name ->
                            hosts.append(address).append(' ').append(name).append('\n'));
            leads.addAll(own);
        }
        return new Neighbours(
                hosts.toString(),
                leads,
                briefing.getCallers().stream()
                        .flatMap(Neighbours::resolve)
                        .distinct()
                        .toList());
    }

    /** A number is given anew only when they have run out. */
    private static List<String> number(List<String> wanted, Path table) throws IOException {
        List<String> numbered = new ArrayList<>(Files.exists(table) ? Files.readAllLines(table) : List.of());
        List<String> fresh =
                wanted.stream().filter(workload -> !numbered.contains(workload)).toList();
        for (String workload : fresh) {
            if (numbered.size() < MOST) {
                numbered.add(workload);
            } else {
                numbered.set(
                        IntStream.range(0, MOST)
                                .filter(index -> !wanted.contains(numbered.get(index)))
                                .findFirst()
                                .orElseThrow(() ->
                                        new IOException("a container knows at most " + MOST + " workloads by name")),
                        workload);
            }
        }
        if (!fresh.isEmpty()) {
            Files.write(table, numbered);
        }
        return numbered;
    }

    private static Stream<Lead> leads(Route route, int index) {
        return route.getAddresses().stream()
                .flatMap(Neighbours::target)
                .collect(Collectors.partitioningBy(Target::isIpv6))
                .entrySet()
                .stream()
                .filter(family -> !family.getValue().isEmpty())
                .map(family -> new Lead(
                        family.getKey(),
                        address(index, family.getKey()),
                        route.getProtocol() == Protocol.UDP ? "udp" : "tcp",
                        route.getPort(),
                        family.getValue()));
    }

    private static String address(int index, boolean ipv6) {
        int number = FIRST + index < OWN ? FIRST + index : FIRST + index + 1;
        return (ipv6 ? "fd00::1:" : "198.51.100.") + number;
    }

    private static Stream<Target> target(String address) {
        int colon = address.lastIndexOf(':');
        int port = Integer.parseInt(address.substring(colon + 1));
        return resolve(Network.seenFromInside(address.substring(0, colon)))
                .filter(found -> !found.isLoopbackAddress() && !found.isAnyLocalAddress() && port > 0 && port <= 65_535)
                .min(Comparator.comparing(Inet6Address.class::isInstance))
                .map(found -> new Target(found instanceof Inet6Address ? "[" + spell(found) + "]" : spell(found), port))
                .stream();
    }

    static String spell(InetAddress address) {
        return address.getHostAddress().replaceFirst("%.*", "");
    }

    /** A name that does not resolve is tried again with the next update. */
    private static Stream<InetAddress> resolve(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return Stream.empty();
        }
    }
}
