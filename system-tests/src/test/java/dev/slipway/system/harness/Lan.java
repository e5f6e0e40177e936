package dev.slipway.system.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Hosts on one switch, at 10.77.0.1 and onwards. They reach nothing else. */
public final class Lan implements AutoCloseable {

    private final Host bridge = Host.asRoot();
    private final List<Host> hosts = new ArrayList<>();

    public Lan() {
        bridge.shell("ip link add name switch type bridge; ip link set switch up");
    }

    public static void requirePossible() {
        Stream.of("ip", "curl").forEach(Tools::find);
        Tools.require(Tools.succeeds("unshare", "--net", "true"), "Hosts that run containers need root");
    }

    public Host add() {
        Host host = Host.asRoot();
        hosts.add(host);
        bridge.shell(
                "ip link add name port%1$d type veth peer name eth0 netns %2$d; ip link set port%1$d master switch up"
                        .formatted(hosts.size(), host.pid()));
        host.shell("ip address add 10.77.0.%d/24 dev eth0; ip link set eth0 up".formatted(hosts.size()));
        return host;
    }

    @Override
    public void close() {
        hosts.forEach(Host::close);
        bridge.close();
    }
}
