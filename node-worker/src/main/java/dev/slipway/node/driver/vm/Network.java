package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.LoopbackPorts;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.status.ErrorCode;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A guest's network, which QEMU provides from user space. QEMU can close the node's loopback only together with all
 * other hosts, so what the guest sends goes through a {@link FrameRelay} first.
 */
final class Network {

    private static final String REDIRECTOR =
            "-object filter-redirector,id=filter,netdev=net,queue=rx,outdev=sent,indev=passed";

    private static final String MIRROR = "-chardev socket,id=seen,path=" + FrameRelay.MIRROR
            + " -object filter-mirror,id=mirror,netdev=net,queue=tx,outdev=seen";

    /** The same parts, connected to nothing. */
    static final String TRIAL_OPTIONS =
            "-netdev user,id=net,restrict=on -chardev null,id=sent -chardev null,id=passed " + REDIRECTOR;

    /** For a small footprint. */
    private static final List<String> JVM_OPTIONS = List.of(
            "-Xms4m",
            "-Xmx24m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError");

    private Network() {}

    /** From the host that a dependency advertises to the one that reaches it from a guest. */
    static String seenFromInside(String host) {
        if (LoopbackPorts.IPV6_HOSTS.contains(host)) {
            return "[fec0::2]";
        }
        return LoopbackPorts.IPV4_HOSTS.contains(host) ? "10.0.2.2" : host;
    }

    /** QEMU's options. */
    static String options(Launch launch, boolean restricted) throws StepFailure {
        if (launch.listenHost().contains(":") && !launch.ports().isEmpty()) {
            throw new StepFailure(
                    ErrorCode.START_FAILED,
                    "expected an IPv4 address as slipway.node.listen-host, since QEMU forwards no other, and found "
                            + launch.listenHost());
        }
        var network = new StringBuilder("-netdev user,id=net,restrict=" + (restricted ? "on" : "off"));
        for (Map.Entry<String, Port> port : launch.definition().getPorts().entrySet()) {
            network.append(",hostfwd=%s:%s:%s-:%s"
                    .formatted(
                            port.getValue().getProtocol() == Protocol.UDP ? "udp" : "tcp",
                            launch.listenHost(),
                            launch.ports().get(port.getKey()),
                            Objects.requireNonNull(port.getValue().getTarget())));
        }
        return network + " -chardev file,id=sent,path=/dev/stdout -chardev stdio,id=passed,signal=off " + REDIRECTOR
                + (udpPortsOf(launch).isEmpty() ? "" : " " + MIRROR);
    }

    /** The command that runs QEMU's below its relay. */
    static List<String> relayed(List<String> qemu, Launch launch) {
        LoopbackPorts open = LoopbackPorts.of(launch);
        Path classes = Path.of(URI.create(FrameRelay.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        List<String> command = new ArrayList<>();
        command.add(Program.JAVA_HOME.resolve("bin/java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of(
                "-cp",
                classes.toString(),
                FrameRelay.class.getName(),
                join(open.ipv4()),
                join(open.ipv6()),
                join(udpPortsOf(launch))));
        command.addAll(qemu);
        return command;
    }

    private static List<Integer> udpPortsOf(Launch launch) {
        return launch.definition().getPorts().values().stream()
                .filter(port -> port.getProtocol() == Protocol.UDP)
                .map(port -> Objects.requireNonNull(port.getTarget()))
                .toList();
    }

    private static String join(List<Integer> ports) {
        return ports.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
}
