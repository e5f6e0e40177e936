package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JDK's server agrees to every body, so this one is a bare socket. */
class RefusedUploadTest {

    private static final int SIZE = 32 << 20;

    private final List<String> requests = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullDiskIsToldWithItsReasonAndNotTriedAgain(boolean behindAProxyThatAgrees, @TempDir Path folder)
            throws IOException {
        Files.write(folder.resolve("app.bin"), new byte[SIZE]);
        Path plan = Files.writeString(
                folder.resolve("plan.yaml"), "environment: shop\nworkloads: {web: {artifact: {path: app.bin}}}");
        try (var listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
                var client = new ScriptedGateway()) {
            new Thread(() -> refuseAll(listener, behindAProxyThatAgrees)).start();
            client.environment.put("SLIPWAY_URL", "http://127.0.0.1:" + listener.getLocalPort());

            ScriptedGateway.Result result = client.run("deploy", plan.toString());

            assertThat(result.code()).isNotZero();
            assertThat(result.err()).contains("The disk has no room.");
            assertThat(requests).filteredOn(line -> line.startsWith("PUT")).hasSize(1);
            assertThat(requests).last().asString().startsWith("GET /v1/blobs/room?size=" + SIZE);
        }
    }

    private void refuseAll(ServerSocket listener, boolean agreeFirst) {
        String problem = "{\"detail\": \"The disk has no room.\"}";
        while (!listener.isClosed()) {
            try (Socket socket = listener.accept()) {
                List<String> head = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                requests.add(head.get(0));
                String answer = head.get(0).startsWith("HEAD")
                        ? "HTTP/1.1 404 \r\nConnection: close\r\n\r\n"
                        : "HTTP/1.1 507 \r\nConnection: close\r\n\r\n" + problem;
                if (agreeFirst && head.contains("Expect: 100-continue")) {
                    answer = "HTTP/1.1 100 \r\n\r\n";
                }
                socket.getOutputStream().write(answer.getBytes(UTF_8));
            } catch (IOException closed) {
                return;
            }
        }
    }
}
