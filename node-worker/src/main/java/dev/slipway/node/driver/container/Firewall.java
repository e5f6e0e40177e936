package dev.slipway.node.driver.container;

import dev.slipway.node.transfer.Sha256;
import java.io.IOException;
import java.net.Inet6Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rules in a container's own network namespace. They keep it off the node's loopback, which can only be opened whole,
 * and off the cloud's metadata service, lead its neighbours' addresses to them, and keep strangers off its exposed ports. A
 * hook loads them before the container's program starts. The node's own firewall is not involved, and nothing has to go on
 * running.
 *
 * <p>slirp4netns turns its gateway's address and broadcasts into the node's loopback. Whatever its options say, it also
 * connects to 127.0.0.1 for a packet that names that.
 */
record Firewall(Hooks hooks, String container) {

    static final String PROGRAM = "iptables-restore";

    /** With raw sockets, a container could send packets past the rules. */
    static final String NO_RAW_SOCKETS = "--cap-drop=NET_RAW";

    /**
     * @param metadata where clouds hand out the node's credentials. Some have their resolvers there too
     * @param closed all that could lead to the node's loopback
     */
    private record Family(
            boolean ipv6, String program, String gateway, String resolver, String metadata, String closed) {

        boolean isGateway(Neighbours.Target target) {
            return target.host().equals(ipv6 ? "[fd00:0:0:0:0:0:0:2]" : gateway);
        }
    }

    private static final Family IPV4 = new Family(
            false,
            PROGRAM,
            Network.IPV4_GATEWAY,
            Network.IPV4_RESOLVER,
            "169.254.0.0/16",
            "198.51.100.0/24,127.0.0.0/8,0.0.0.0/8,255.255.255.255");

    /** The second address of the metadata is the IPv4 block behind NAT64. */
    private static final Family IPV6 = new Family(
            true,
            "ip6tables-restore",
            Network.IPV6_GATEWAY,
            Network.IPV6_RESOLVER,
            "fd00:ec2::254,64:ff9b::a9fe:0/112",
            "fd00::/64,::/64,ff02::1,fe80::1");

    void write(Openings openings, Neighbours neighbours) throws IOException {
        for (Family family : families()) {
            String rules = "*filter\n" + fixed(family, openings) + "COMMIT\n";
            if (openings.named()) {
                String changing = changing(family, neighbours);
                rules += "*nat\n:%1$s - [0:0]\n-A OUTPUT -j %1$s\nCOMMIT\n".formatted(chain("NAMES")) + changing;
                Files.writeString(file(family, ".loaded"), changing);
            }
            hooks.write(
                    family.program,
                    Hooks.WITHIN,
                    List.of(
                            family.program,
                            "--noflush",
                            Files.writeString(file(family, ".rules"), rules).toString()));
        }
    }

    /** Whether the container was started with rules that can be updated. */
    boolean hasNames() {
        return Files.exists(file(IPV4, ".loaded"));
    }

    /** Should the number be another process's by now, the first rule fails, since the chains have this container's names. */
    void update(Neighbours neighbours, Podman podman, long pid) throws IOException, InterruptedException {
        for (Family family : families()) {
            String rules = changing(family, neighbours);
            if (!rules.equals(Files.readString(file(family, ".loaded")))) {
                Path next = Files.writeString(file(family, ".next"), rules);
                List<String> command = new ArrayList<>(List.of("env"));
                command.addAll(hooks.variables());
                command.addAll(List.of(
                        "nsenter", "--net=/proc/" + pid + "/ns/net", family.program, "--noflush", next.toString()));
                podman.asOwnerOfAll(command, Podman.TIMEOUT).orThrow(family.program);
                Files.move(next, file(family, ".loaded"), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private String fixed(Family family, Openings openings) {
        var rules = new StringBuilder();
        for (int port :
                family.ipv6 ? openings.loopback().ipv6() : openings.loopback().ipv4()) {
            rules.append(accept("OUTPUT", family.gateway, "tcp", port))
                    .append(accept("OUTPUT", family.gateway, "udp", port));
        }
        rules.append(dns(family.metadata)).append(reject(family.metadata));
        if (!openings.forwards().isEmpty()) {
            // The gateway is also where clients on the node seem to be, and those must get their answers.
            rules.append("-A OUTPUT -m conntrack --ctdir REPLY -j ACCEPT\n");
        }
        if (openings.named()) {
            rules.append(
                    ":%1$s - [0:0]\n:%2$s - [0:0]\n-A OUTPUT -j %1$s\n".formatted(chain("LOOPBACK"), chain("CALLERS")));
            openings.exposed()
                    .forEach(port -> rules.append("-A INPUT -i tap0 -p %s --dport %s -m conntrack --ctstate NEW -j %s\n"
                            .formatted(port.protocol(), port.inside(), chain("CALLERS"))));
        }
        // ICMP is how IPv6 finds its neighbours.
        return rules
                + (family.ipv6 ? "-A OUTPUT -o tap0 -p ipv6-icmp -j ACCEPT\n" : "")
                + dns(family.resolver)
                + reject(family.closed);
    }

    /** A caller that is not known yet gets no refusal, so that it comes through once it is. */
    private String changing(Family family, Neighbours neighbours) {
        var filter = new StringBuilder("*filter\n-F %s\n-F %s\n".formatted(chain("LOOPBACK"), chain("CALLERS")));
        Stream.concat(
                        Stream.of(family.gateway),
                        neighbours.callers().stream()
                                .filter(caller -> caller instanceof Inet6Address == family.ipv6)
                                .map(Neighbours::spell))
                .forEach(caller -> filter.append("-A %s -s %s -j ACCEPT\n".formatted(chain("CALLERS"), caller)));
        filter.append("-A %s -j DROP\n".formatted(chain("CALLERS")));
        var nat = new StringBuilder("*nat\n-F " + chain("NAMES") + "\n");
        for (Neighbours.Lead lead : neighbours.leads()) {
            for (int left = lead.ipv6() == family.ipv6 ? lead.targets().size() : 0; left > 0; left--) {
                Neighbours.Target target = lead.targets().get(left - 1);
                nat.append("-A %s -d %s -p %s --dport %s%s -j DNAT --to-destination %s:%s\n"
                        .formatted(
                                chain("NAMES"),
                                lead.address(),
                                lead.protocol(),
                                lead.port(),
                                left == 1 ? "" : " -m statistic --mode nth --packet 0 --every " + left,
                                target.host(),
                                target.port()));
                if (family.isGateway(target)) {
                    filter.append(accept(chain("LOOPBACK"), family.gateway, lead.protocol(), target.port()));
                }
            }
        }
        return filter + "COMMIT\n" + nat + "COMMIT\n";
    }

    private static List<Family> families() {
        return Network.hasIpv6() ? List.of(IPV4, IPV6) : List.of(IPV4);
    }

    private static String dns(String addresses) {
        return accept("OUTPUT", addresses, "udp", 53) + accept("OUTPUT", addresses, "tcp", 53);
    }

    private static String accept(String chain, String addresses, String protocol, int port) {
        return "-A %s -o tap0 -d %s -p %s --dport %s -j ACCEPT\n".formatted(chain, addresses, protocol, port);
    }

    private static String reject(String addresses) {
        return "-A OUTPUT -o tap0 -d " + addresses + " -j REJECT\n";
    }

    private String chain(String purpose) {
        return purpose + "-" + Sha256.of(container + hooks.folder()).substring(0, 16);
    }

    private Path file(Family family, String suffix) {
        return hooks.folder().resolve(family.program + suffix);
    }
}
