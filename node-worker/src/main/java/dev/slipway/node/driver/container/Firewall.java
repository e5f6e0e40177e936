package dev.slipway.node.driver.container;

import dev.slipway.node.driver.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rules in a container's own network namespace that keep it off the node's loopback, which slirp4netns can only open
 * whole, and off the cloud's metadata service. An OCI hook loads them before the container's program starts, and a hook that fails stops the start. The node's
 * own firewall is not involved, and nothing has to go on running.
 *
 * <p>slirp4netns turns its gateway's address and broadcasts into the node's loopback. Whatever its options say, it also
 * connects to 127.0.0.1 for a packet that names that.
 */
final class Firewall {

    static final String PROGRAM = "iptables-restore";

    /** With raw sockets, a container could send packets past the rules. */
    static final String NO_RAW_SOCKETS = "--cap-drop=NET_RAW";

    private static final String IPV4_RULES = """
            -A OUTPUT -o tap0 -d 198.51.100.3 -p udp --dport 53 -j ACCEPT
            -A OUTPUT -o tap0 -d 198.51.100.3 -p tcp --dport 53 -j ACCEPT
            -A OUTPUT -o tap0 -d 198.51.100.0/24,127.0.0.0/8,0.0.0.0/8,255.255.255.255 -j REJECT
            """;

    /** ICMP is how IPv6 finds its neighbours. */
    private static final String IPV6_RULES = """
            -A OUTPUT -o tap0 -p ipv6-icmp -j ACCEPT
            -A OUTPUT -o tap0 -d fd00::3 -p udp --dport 53 -j ACCEPT
            -A OUTPUT -o tap0 -d fd00::3 -p tcp --dport 53 -j ACCEPT
            -A OUTPUT -o tap0 -d fd00::/64,::/64,ff02::1 -j REJECT
            """;

    /** Where clouds hand out the node's credentials. Some have their resolvers there too. */
    private static final String IPV4_METADATA = "169.254.0.0/16";

    /** The second is the IPv4 block behind NAT64. */
    private static final String IPV6_METADATA = "fd00:ec2::254,64:ff9b::a9fe:0/112";

    private Firewall() {}

    /** Writes the rules and their hooks into the folder, and returns the option, before Podman's verb, that uses them. */
    static String write(Host host, Path folder, LoopbackPorts open) throws IOException {
        Files.createDirectories(folder);
        writeHook(
                host, folder, PROGRAM, accept(Network.IPV4_GATEWAY, open.ipv4()) + onlyDns(IPV4_METADATA) + IPV4_RULES);
        if (Files.exists(Path.of("/proc/net/if_inet6"))) {
            writeHook(
                    host,
                    folder,
                    "ip6tables-restore",
                    accept(Network.IPV6_GATEWAY, open.ipv6()) + onlyDns(IPV6_METADATA) + IPV6_RULES);
        }
        return "--hooks-dir=" + folder;
    }

    private static String accept(String gateway, List<Integer> ports) {
        return ports.stream()
                .flatMap(port -> Stream.of("tcp", "udp")
                        .map(protocol -> "-A OUTPUT -o tap0 -d %s -p %s --dport %s -j ACCEPT\n"
                                .formatted(gateway, protocol, port)))
                .collect(Collectors.joining());
    }

    private static String onlyDns(String addresses) {
        return """
                -A OUTPUT -o tap0 -d %1$s -p udp --dport 53 -j ACCEPT
                -A OUTPUT -o tap0 -d %1$s -p tcp --dport 53 -j ACCEPT
                -A OUTPUT -o tap0 -d %1$s -j REJECT
                """.formatted(addresses);
    }

    /** A hook of the stage createContainer is a program of the node's that runs in the container's namespaces. */
    private static void writeHook(Host host, Path folder, String program, String rules) throws IOException {
        Path path = host.program(program).orElseThrow(() -> new IOException(program + " is missing: install iptables"));
        Path file = Files.writeString(folder.resolve(program + ".rules"), "*filter\n" + rules + "COMMIT\n");
        Map<String, Object> command = Map.of(
                "path", path.toString(),
                "args", List.of(program, "--noflush", file.toString()),
                // The legacy iptables would take the node's lock, which is root's.
                "env", List.of("XTABLES_LOCKFILE=" + folder.resolve("lock")));
        Map<String, Object> hook = Map.of(
                "version",
                "1.0.0",
                "hook",
                command,
                "when",
                Map.of("always", true),
                "stages",
                List.of("createContainer"));
        Files.writeString(folder.resolve(program + ".json"), Podman.JSON.writeValueAsString(hook));
    }
}
