package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.DeploymentState;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchingTest extends GatewayCase {

    private final String deployment = "/v1/deployments/" + id;

    @Test
    void aLongPollAnswersAtTheNextRevisionOrWhenItsWaitIsOver() {
        cluster.write(views.deployment(id, DeploymentState.RUNNING, 3));
        var waiting = first.begin("GET", deployment + "?after=3&wait=5m", "");

        assertThat(first.get(deployment + "?after=2&wait=5m").at("/revision")).isEqualTo("3");
        assertThat(first.get(deployment + "?after=3&wait=1s").expect(200).at("/revision"))
                .isEqualTo("3");
        assertThat(waiting).isNotDone();
        cluster.write(views.deployment(id, DeploymentState.RUNNING, 4));
        assertThat(waiting.join().at("/revision")).isEqualTo("4");
        first.get(deployment + "?after=3&wait=soon").expect(400);
    }

    @Test
    void aStreamFollowsADeploymentFromAcceptanceToItsEndAndResumesOnAnotherGateway() {
        String accepted = deploy();
        try (var stream = first.events(accepted)) {
            assertThat(stream.response().headers().firstValue("X-Accel-Buffering"))
                    .contains("no");
            stream.await("\"state\":\"QUEUED\"");
            stream.await(": heartbeat");
            cluster.write(
                    views.event(accepted, 1, "two\n\nid: 9"), views.deployment(accepted, DeploymentState.RUNNING, 1));
            stream.await("\"state\":\"RUNNING\"");
            cluster.write(
                    views.event(accepted, 2, "b"),
                    views.event(accepted, 3, "c"),
                    views.deployment(accepted, DeploymentState.SUCCEEDED, 2));

            List<String> lines = stream.toEnd();
            assertThat(ids(lines.stream())).containsExactly(1L, 2L, 3L);
            assertThat(lines.get(lines.size() - 2)).contains("\"state\":\"SUCCEEDED\"");
        }
        assertThat(ids(second.with("Last-Event-ID", "1").events(accepted).toEnd().stream()))
                .containsExactly(2L, 3L);
        assertThat(second.with("Accept", "*/*")
                        .get("/v1/deployments/" + accepted + "/events")
                        .each("items", "sequence"))
                .containsExactly("1", "2", "3");
    }

    @Test
    void readersThatTakeNothingHoldUpNobodyAndMissNothing() throws IOException {
        int events = 4000;
        cluster.write(LongStream.rangeClosed(1, events)
                .mapToObj(n -> views.event(id, n, "x".repeat(2000)))
                .toArray(Views.Keyed[]::new));
        cluster.write(views.deployment(id, DeploymentState.SUCCEEDED, 1));
        List<Long> all = LongStream.rangeClosed(1, events).boxed().toList();
        List<Socket> stalled = new ArrayList<>();
        try {
            // More of them than the gateway has threads for streams, each owed more than the sockets can buffer.
            for (int count = 0; count < 6; count++) {
                stalled.add(requestWithoutReading());
            }
            for (Socket socket : stalled) {
                Eventually.until(() -> socket.getInputStream().available() > 0);
            }

            String whole = first.with("Accept", "text/event-stream")
                    .get(deployment + "/events")
                    .text();
            assertThat(ids(whole.lines())).isEqualTo(all);
            assertThat(ids(new String(stalled.get(0).getInputStream().readAllBytes(), UTF_8).lines()))
                    .isEqualTo(all);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    @Test
    void streamsAreLimitedForEachTokenAndInAllAndAReaderThatLeavesFreesItsPlace() {
        cluster.write(views.deployment(id, DeploymentState.RUNNING, 1));
        Api greedy = second.as(createToken("deploy", name).at("/token"));
        String poll = deployment + "?after=1&wait=1ms";
        try (var events = greedy.events(id);
                var logs = greedy.follow(deployment + "/logs?follow=true&heartbeat=true")) {
            events.await("RUNNING");
            Eventually.until(() -> logs.seen().contains(""));
            assertThat(greedy.get(poll).expect(429).at("/limit")).isEqualTo("open-streams-per-token");
            greedy.get(deployment).expect(200);
            second.get(poll).expect(200);
            try (var last = second.events(id)) {
                last.await("RUNNING");
                assertThat(second.get(deployment + "/logs").expect(429).at("/limit"))
                        .isEqualTo("open-streams");
            }
        }

        Eventually.until(() -> second.get("/actuator/prometheus").text().contains("slipway_open_streams 0.0"));
        greedy.get(poll).expect(200);
    }

    private Socket requestWithoutReading() throws IOException {
        var socket = new Socket();
        socket.setReceiveBufferSize(64 << 10);
        socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
        socket.connect(new InetSocketAddress("127.0.0.1", shared.first.port()));
        String request = "GET %s/events HTTP/1.0\r\nAccept: text/event-stream\r\nAuthorization: Bearer %s\r\n\r\n";
        socket.getOutputStream()
                .write(request.formatted(deployment, TestGateway.ADMIN_TOKEN).getBytes(UTF_8));
        return socket;
    }

    private static List<Long> ids(Stream<String> lines) {
        return lines.filter(line -> line.startsWith("id: "))
                .map(line -> Long.valueOf(line.substring(4)))
                .toList();
    }
}
