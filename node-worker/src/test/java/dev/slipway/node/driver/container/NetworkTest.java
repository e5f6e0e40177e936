package dev.slipway.node.driver.container;

import static dev.slipway.node.Fixtures.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Listener;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.HttpProbe;
import dev.slipway.node.health.Probe;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.Neighbour;
import dev.slipway.schemas.node.Route;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a container reaches and who reaches it, with each provider of networks. */
@ParameterizedClass
@EnumSource(Network.Provider.class)
class NetworkTest extends ContainerCase {

    private static final long NET_ADMIN = 1 << 12;
    private static final long NET_RAW = 1 << 13;

    @Parameter
    Network.Provider provider;

    @Override
    protected Map<String, String> settings() {
        return Map.of("containers.network", provider.program());
    }

    @Test
    void aNameLeadsToEachReplicaAndFollowsThemAlsoAfterTheWorkerRestarts() throws Exception {
        try (var first = new Listener();
                var second = new Listener();
                var third = new Listener()) {
            briefing = leadingTo(first, second);
            run(script("""
                    ask() { wget -q -O /dev/null http://$1/; }
                    ask my_db:5432; ask db:5432; ask db:%d || echo other port refused
                    address=$(awk '$2 == "db" { print $1 }' /etc/hosts)
                    until [ -e /gate/open ]; do sleep 0.05; done
                    ask $address:5432; ask 198.51.100.2:%1$d || echo old way closed
                    """.formatted(first.port()))
                    .setLinks(Map.of("db", "db"))
                    .setVolumes(Map.of("gate", "/gate"))
                    .build());
            awaitOutput("other port refused");

            restartWorker();
            Briefing moved = leadingTo(third);
            moved.setNeighbours(List.of(
                    new Neighbour("cache", List.of("cache"), List.of()),
                    moved.getNeighbours().get(0)));
            driver.adopt(workspace).orElseThrow().takeUp(moved);
            Files.createFile(data.resolve("volumes/gate/open"));

            awaitOutput("old way closed");
            assertThat(Stream.of(first, second, third).map(Listener::requests))
                    .as(this::output)
                    .containsExactly(1L, 1L, 1L);
        }
    }

    @Test
    void thePortsOfTheImageAndOfThePlanAreExposedAndOneThatIsPublishedStaysSo() throws Exception {
        Workload service = image(Map.of("ExposedPorts", Map.of("80/tcp", Map.of(), "81", Map.of())))
                .setCommand(List.of("sh", "-c", "httpd -p 81 -h /tmp; httpd -p 82 -h /tmp; " + SERVE))
                .setPorts(Map.of("http", new Port(null, 80, Protocol.TCP, null)))
                .setExpose(List.of("82/tcp", "image"))
                .build();
        Execution execution = run(service);

        assertThat(ports).containsOnlyKeys("http", "81/tcp", "82/tcp");
        for (String port : ports.keySet()) {
            Probe probe = new HttpProbe(execution.endpoint(port, published(port)), false, "/", Map.of(), Set.of());
            soon().untilAsserted(() ->
                    assertThat(check(probe, LONG).fault()).as(port).isEmpty());
        }
    }

    @Test
    void aPortThatIsTakenIsNamedAndOneIsFreeOnceItsContainerHasStopped() throws Exception {
        Workload service = script(SERVE)
                .setPorts(Map.of("http", new Port(null, 80, Protocol.TCP, null)))
                .build();
        run(service).stop(Duration.ZERO);

        try (var squatter = new ServerSocket(published("http").port(), 1, InetAddress.getLoopbackAddress())) {
            assertThat(catchThrowableOfType(StepFailure.class, () -> start(service, Map.of()))
                            .code())
                    .as(this::output)
                    .isEqualTo(ErrorCode.PORT_IN_USE);
        }
    }

    @Test
    void aUdpPortIsForwarded() throws Exception {
        // On the usual address, a UDP socket is what keeps a free number from other tests.
        listenHost = "127.0.0.2";
        // BusyBox has no server for UDP, but the container's kernel counts what comes for a port without one.
        Execution counter = run(script("until grep -q '^Udp: [0-9]* [1-9]' /proc/net/snmp; do sleep 0.05; done")
                .setPorts(Map.of("dns", new Port(null, 53, Protocol.UDP, null)))
                .build());

        try (var client = new DatagramSocket()) {
            soon().until(() -> {
                client.send(new DatagramPacket(
                        new byte[1],
                        1,
                        InetAddress.getByName(listenHost),
                        published("dns").port()));
                return counter.awaitExit(Duration.ZERO).isPresent();
            });
        }
        assertThat(counter.awaitExit(LONG)).contains(new Exit(0, false));
    }

    @Test
    void ofTheNodesLoopbackAContainerReachesOnlyItsDependencyAlsoAfterTheWorkerRestarts() throws Exception {
        try (var dependency = new Listener();
                var other = new Listener()) {
            upstreams = Map.of("db", Map.of("http", "127.0.0.1:" + dependency.port()));
            Execution execution = run(script("""
                            until [ -e /gate/open ]; do sleep 0.05; done
                            wget -q -O - http://$DB_HTTP_ADDRESS/
                            wget -q -O - http://$DB_HTTP_HOST:%d/
                            grep CapBnd /proc/self/status
                            """.formatted(other.port()))
                    .setVolumes(Map.of("gate", "/gate"))
                    .build());

            restartWorker();
            Files.createFile(data.resolve("volumes/gate/open"));

            assertThat(execution.awaitExit(LONG)).isPresent();
            assertThat(dependency.requests()).isOne();
            assertThat(other.requests()).isZero();
            awaitOutput("CapBnd:");
            // Podman keeps no order between standard output and standard error.
            long capabilities = Long.parseLong(output().replaceFirst("(?s).*CapBnd:\\s*(\\w+).*", "$1"), 16);
            assertThat(capabilities & (NET_ADMIN | NET_RAW)).isZero();
        }
    }

    @Test
    void aTcpCheckPassesOnlyOnceTheContainerItselfListens() throws Exception {
        var check =
                new HealthCheck(CheckKind.TCP, "http", null, 30_000L, 0L, false, Map.of(), List.of(), null, null, null);
        Workload late = script("until [ -e /gate/open ]; do sleep 0.05; done; " + SERVE)
                .setVolumes(Map.of("gate", "/gate"))
                .setPorts(Map.of("http", new Port(null, null, Protocol.TCP, null)))
                .setHealth(check)
                .build();
        Execution execution = run(late);

        assertThat(probe(late, execution).fault()).isPresent();
        Files.createFile(data.resolve("volumes/gate/open"));
        soon().until(() -> probe(late, execution).fault().isEmpty());
    }

    private static Briefing leadingTo(Listener... replicas) {
        var route = new Route(
                5432,
                Protocol.TCP,
                Stream.of(replicas)
                        .map(replica -> "127.0.0.1:" + replica.port())
                        .toList());
        return Briefing.newBuilder()
                .setNeighbours(List.of(new Neighbour("db", List.of("db", "my_db"), List.of(route))))
                .build();
    }
}
