package dev.slipway.system.harness;

import java.util.stream.Stream;

/**
 * Three hosts, each a network namespace: a server, and a far machine behind a router that does NAT and lets nothing in.
 * They need no root, reach nothing else, and end with this JVM.
 */
public final class Internet implements AutoCloseable {

    public static final String SERVER = "203.0.113.1";
    public static final String FAR = "192.168.77.2";

    private final Host server = Host.withoutRoot();
    private final Host router = server.sibling();
    private final Host far = server.sibling();

    public Internet() {
        router.shell("""
                ip link add name wan type veth peer name eth0 netns %d
                ip link add name lan type veth peer name eth0 netns %d
                ip address add 203.0.113.2/24 dev wan; ip link set wan up
                ip address add 192.168.77.1/24 dev lan; ip link set lan up
                echo 1 > /proc/sys/net/ipv4/ip_forward
                iptables -t nat -A POSTROUTING -o wan -j MASQUERADE
                iptables -P FORWARD DROP
                iptables -A FORWARD -i lan -j ACCEPT
                iptables -A FORWARD -m conntrack --ctstate ESTABLISHED -j ACCEPT
                """.formatted(server.pid(), far.pid()));
        server.shell("ip address add " + SERVER + "/24 dev eth0; ip link set eth0 up");
        far.shell("""
                ip address add %s/24 dev eth0; ip link set eth0 up; ip route add default via 192.168.77.1
                iptables -P INPUT DROP
                iptables -A INPUT -i lo -j ACCEPT
                iptables -A INPUT -m conntrack --ctstate ESTABLISHED -j ACCEPT
                """.formatted(FAR));
    }

    public static void requirePossible() {
        Stream.of("ip", "iptables", "curl").forEach(Tools::find);
        Tools.require(
                Tools.succeeds("unshare", "--map-root-user", "--net", "true"),
                "Hosts of its own need `unshare --map-root-user --net`");
    }

    public Host server() {
        return server;
    }

    public Host far() {
        return far;
    }

    /** Nothing passes the router, and nobody is told. */
    public void blackhole() {
        router.shell("iptables -I FORWARD -j DROP");
    }

    public void mend() {
        router.shell("iptables -D FORWARD -j DROP");
    }

    /** The router gets another public address too. */
    public void moveFarTo(String address) {
        router.shell("ip address flush dev wan; ip address add 203.0.113.3/24 dev wan");
        far.shell("ip address flush dev eth0; ip address add " + address
                + "/24 dev eth0; ip route add default via 192.168.77.1");
    }

    @Override
    public void close() {
        Stream.of(server, router, far).forEach(Host::close);
    }
}
