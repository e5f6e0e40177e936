package dev.slipway.node.driver.container;

import dev.slipway.node.driver.LoopbackPorts;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.node.Briefing;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One container's network, which pasta or slirp4netns provides from user space: it needs no bridge, route or firewall rule
 * on the node. The addresses are from a block kept for documentation, so that they hide no dependency.
 *
 * @param name the container's
 * @param folder for its rules, its hooks and the files that it gets in {@code /etc}
 */
record Network(Podman podman, String name, Path folder) {

    /** Where the node's 127.0.0.1 appears inside. */
    static final String IPV4_GATEWAY = "198.51.100.2";

    /** Where the node's ::1 appears inside. */
    static final String IPV6_GATEWAY = "fd00::2";

    static final String IPV4_RESOLVER = "198.51.100.3";
    static final String IPV6_RESOLVER = "fd00::3";
    static final String OWN_ADDRESS = "198.51.100.100";

    /** As in Docker, since images count on it. It holds in the container's own network alone. */
    private static final String ANY_PORT_FOR_ANY_USER = "--sysctl=net.ipv4.ip_unprivileged_port_start=0";

    private static final Pattern OTHER_THAN_THE_LOOPBACK =
            Pattern.compile("(?!\\s*(nameserver\\s+)?(127\\.|::1\\b|#|$)).*");

    /** In the order of preference. */
    enum Provider {
        PASTA,
        SLIRP4NETNS;

        String program() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** From the host that a dependency advertises to the one that reaches it from a container. */
    static String seenFromInside(String host) {
        if (LoopbackPorts.IPV6_HOSTS.contains(host)) {
            return "[" + IPV6_GATEWAY + "]";
        }
        return LoopbackPorts.IPV4_HOSTS.contains(host) ? IPV4_GATEWAY : host;
    }

    static boolean hasIpv6() {
        return Files.exists(Path.of("/proc/net/if_inet6"));
    }

    /**
     * Writes all that it takes afresh, and returns the options with which to create the container.
     *
     * @param taken the paths that the plan mounts itself
     */
    List<String> setUp(String hostName, Openings openings, Briefing briefing, Set<String> taken) throws IOException {
        DataFolder.deleteTree(folder);
        Files.createDirectories(folder);
        Neighbours neighbours = neighbours(hostName, briefing);
        firewall().write(openings, neighbours);
        List<String> options =
                new ArrayList<>(List.of("--hostname=" + hostName, Firewall.NO_RAW_SOCKETS, ANY_PORT_FOR_ANY_USER));
        boolean pasta = podman.choice().network() == Provider.PASTA;
        options.addAll(pasta ? pasta().setUp(openings, hooks()) : slirpOptions(openings));
        if ((pasta || openings.named()) && !taken.contains("/etc/hosts")) {
            writeHosts(neighbours);
            options.add(mount(hostsFile(), "/etc/hosts"));
        }
        Files.write(resolverFile(), resolvers());
        if (pasta && !taken.contains("/etc/resolv.conf")) {
            options.add(mount(resolverFile(), "/etc/resolv.conf"));
        }
        return options;
    }

    /** Without ports or neighbours. */
    List<String> setUpClosed(String hostName) throws IOException {
        return setUp(hostName, Openings.NONE, Briefing.newBuilder().build(), Set.of());
    }

    /** Stands before Podman's verb, where that sets the container up. */
    String hooksOption() {
        return "--hooks-dir=" + folder;
    }

    /** Costs little if nothing has changed. */
    void update(String hostName, Briefing briefing, long pid) throws IOException, InterruptedException {
        if (firewall().hasNames()) {
            Neighbours neighbours = neighbours(hostName, briefing);
            firewall().update(neighbours, podman, pid);
            writeHosts(neighbours);
        }
    }

    /** Podman ends slirp4netns itself. */
    void remove() throws IOException, InterruptedException {
        pasta().stop();
    }

    /** What a program in this network needs as its {@code /etc/resolv.conf}. */
    Path resolverFile() {
        return folder.resolve("resolv.conf");
    }

    /** The firewall narrows the node's loopback down. Podman's own forwarder is faster, and hides who calls. */
    private static List<String> slirpOptions(Openings openings) {
        List<String> options = new ArrayList<>();
        options.add("--network=slirp4netns:cidr=198.51.100.0/24,allow_host_loopback="
                + (openings.named() || !openings.loopback().equals(LoopbackPorts.NONE))
                + (openings.exposed().isEmpty() ? "" : ",port_handler=slirp4netns"));
        openings.forwards()
                .forEach(forward -> options.add("--publish=%s:%s/%s"
                        .formatted(
                                new Endpoint(openings.listenHost(), forward.port(), true).address(),
                                forward.inside(),
                                forward.protocol())));
        return options;
    }

    private Neighbours neighbours(String hostName, Briefing briefing) throws IOException {
        return Neighbours.of(hostName, briefing, folder.resolve("neighbours"));
    }

    /** In place, since the container has this very file, and only for news, since it is empty for a moment. */
    private void writeHosts(Neighbours neighbours) throws IOException {
        Path written = folder.resolve("hosts.written");
        if (!Files.exists(written) || !Files.readString(written).equals(neighbours.hosts())) {
            Files.writeString(hostsFile(), neighbours.hosts() + String.join("\n", nodes("/etc/hosts")) + "\n");
            Files.writeString(written, neighbours.hosts());
        }
    }

    private static List<String> resolvers() throws IOException {
        List<String> nodes = nodes("/etc/resolv.conf");
        boolean ipv6Alone = nodes.stream().anyMatch(line -> line.matches("\\s*nameserver.*:.*"))
                && nodes.stream().noneMatch(line -> line.matches("\\s*nameserver\\s+[\\d.]+\\s*"));
        return Stream.concat(Stream.of("nameserver " + (ipv6Alone ? IPV6_RESOLVER : IPV4_RESOLVER)), nodes.stream())
                .toList();
    }

    /** Those lines of one of the node's files that hold inside too. */
    private static List<String> nodes(String file) throws IOException {
        return Files.isReadable(Path.of(file))
                ? Files.readAllLines(Path.of(file), StandardCharsets.ISO_8859_1).stream()
                        .filter(OTHER_THAN_THE_LOOPBACK.asMatchPredicate())
                        .toList()
                : List.of();
    }

    private static String mount(Path file, String path) throws IOException {
        return "--volume=" + Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--")) + ":"
                + path + ":z";
    }

    private Path hostsFile() {
        return folder.resolve("hosts");
    }

    private Firewall firewall() {
        return new Firewall(hooks(), name);
    }

    private Hooks hooks() {
        return new Hooks(podman.host(), folder);
    }

    private Pasta pasta() throws IOException {
        return new Pasta(podman.inMemory(name + ".net"));
    }
}
