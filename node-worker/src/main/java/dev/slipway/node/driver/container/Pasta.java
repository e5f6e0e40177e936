package dev.slipway.node.driver.container;

import dev.slipway.node.driver.detached.ProcessFacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The pasta of one container. A hook starts it and not Podman, which refuses to as root, and before version 4.4.
 *
 * @param handle where the network namespace is mounted for it, in its own view alone. It ends when that file is deleted.
 */
record Pasta(Path handle) {

    /** pasta drops the right to open the namespace through /proc. It keeps its output open, for which the runtime would wait. */
    private static final String ATTACH = """
            pid=$(sed -n 's/.*"pid": *\\([0-9][0-9]*\\).*/\\1/p')
            : >"$0"
            mount --bind "/proc/$pid/ns/net" "$0"
            "$@" --netns "$0" --pid "$0.pid" </dev/null >"$0.log" 2>&1 || { tail -n 1 "$0.log" >&2; exit 1; }
            """;

    /** With lo as its model it copies nothing of the node's, and so works also on one that has no route for now. */
    private static final String OPTIONS =
            """
            --quiet --runas 0 --config-net --interface lo --mac-addr 02:00:00:00:00:01 --ns-ifname tap0
            --no-splice --tcp-ns none --udp-ns none --map-guest-addr none --address %s --netmask 24
            --gateway %2$s --map-host-loopback %2$s --dns-forward %3$s
            """.formatted(Network.OWN_ADDRESS, Network.IPV4_GATEWAY, Network.IPV4_RESOLVER);

    private static final String IPV6_OPTIONS =
            "--address fd00::100 --gateway fe80::1 --map-host-loopback %s --dns-forward %s"
                    .formatted(Network.IPV6_GATEWAY, Network.IPV6_RESOLVER);

    private static final Duration TIME_TO_END = Duration.ofSeconds(5);

    /** Returns Podman's options. */
    List<String> setUp(Openings openings, Hooks hooks) throws IOException {
        List<String> command = new ArrayList<>(
                List.of("unshare", "--mount", "/bin/sh", "-ec", ATTACH, handle.toString(), hooks.find("pasta")));
        command.addAll(List.of((OPTIONS + (Network.hasIpv6() ? IPV6_OPTIONS : "--ipv4-only")).split("\\s+")));
        for (String protocol : List.of("tcp", "udp")) {
            List<String> ports = openings.forwards().stream()
                    .filter(forward -> forward.protocol().equals(protocol))
                    .map(forward -> openings.listenHost() + "/" + forward.port() + ":" + forward.inside())
                    .toList();
            (ports.isEmpty() ? List.of("none") : ports)
                    .forEach(port -> command.addAll(List.of("--" + protocol + "-ports", port)));
        }
        hooks.write("pasta", Hooks.BESIDE, command);
        return List.of("--network=none");
    }

    /** Returns once its ports are free. */
    void stop() throws IOException, InterruptedException {
        String written =
                Files.exists(beside(".pid")) ? Files.readString(beside(".pid")).strip() : "";
        if (written.matches("\\d{1,9}")) {
            long pid = Long.parseLong(written);
            for (long began = System.nanoTime();
                    runsAs(pid) && System.nanoTime() - began < TIME_TO_END.toNanos();
                    Thread.sleep(2)) {
                ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
            }
        }
        for (Path file : List.of(handle, beside(".pid"), beside(".log"))) {
            Files.deleteIfExists(file);
        }
    }

    private boolean runsAs(long pid) {
        return ProcessFacts.of(pid)
                .filter(facts -> facts.command().contains(handle.toString()))
                .isPresent();
    }

    private Path beside(String suffix) {
        return handle.resolveSibling(handle.getFileName() + suffix);
    }
}
