package dev.slipway.proxy;

import static dev.slipway.proxy.RunningProxy.STABLE;
import static dev.slipway.proxy.RunningProxy.route;
import static dev.slipway.proxy.RunningProxy.target;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.proxy.api.Orders.Protocol;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** HTTP/2 is written by hand here, since no client would send this. */
class SmugglingTest extends ProxyCase {
    private static final int HEADERS = 1;
    private static final List<Integer> ANSWERS = List.of(HEADERS, 3, 7);

    static Stream<Arguments> requests() {
        return Stream.of(
                Arguments.of("/sound", "yes", List.of("/sound")),
                Arguments.of("/ HTTP/1.1\r\nX-Forwarded-For: 1.2.3.4\r\nA: b", "yes", List.of()),
                Arguments.of("/", "yes\r\nX-Forwarded-For: 1.2.3.4", List.of()));
    }

    @ParameterizedTest
    @MethodSource("requests")
    void aLineBreakReachesNoInstanceAndLeavesNoRequestHanging(String path, String note, List<String> expected)
            throws IOException {
        List<String> seen = new CopyOnWriteArrayList<>();
        int port = app(request -> {
                    seen.add(request.uri());
                    request.response().end();
                })
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, port, 1)));

        ask(":method", "GET", ":scheme", "http", ":authority", "shop", ":path", path, "note", note);

        assertThat(seen).isEqualTo(expected);
    }

    /** Returns once the proxy has answered, reset the stream or given the connection up. */
    private void ask(String... namesAndValues) throws IOException {
        var block = new ByteArrayOutputStream();
        for (int i = 0; i < namesAndValues.length; i++) {
            if (i % 2 == 0) {
                block.write(0);
            }
            block.write(namesAndValues[i].length());
            block.writeBytes(namesAndValues[i].getBytes(UTF_8));
        }
        try (var socket = new Socket(proxy.host, STABLE)) {
            var out = socket.getOutputStream();
            out.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
            out.write(new byte[] {0, 0, 0, 4, 0, 0, 0, 0, 0});
            out.write(new byte[] {0, 0, (byte) block.size(), HEADERS, 5, 0, 0, 0, 1});
            out.write(block.toByteArray());
            var in = new DataInputStream(socket.getInputStream());
            int lengthAndType;
            do {
                lengthAndType = in.readInt();
                in.skipNBytes(5 + (lengthAndType >>> 8));
            } while (!ANSWERS.contains(lengthAndType & 0xFF));
        }
    }
}
