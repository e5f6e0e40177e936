package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;

/** One connection, on which a test sends what it likes when it likes. */
final class RawClient implements AutoCloseable {

    private final Socket socket;
    private final BufferedReader in;

    RawClient(TestGateway gateway) throws IOException {
        socket = new Socket("127.0.0.1", gateway.port());
        // Below the minute after which the gateway gives up on a body, and so frees whatever that holds.
        socket.setSoTimeout(40_000);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    /** @param line such as {@code GET /v1/nodes} */
    RawClient head(String line, String token, String... headers) throws IOException {
        return send("%s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n"
                .formatted(line, token, String.join("\r\n", headers)));
    }

    RawClient send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return this;
    }

    RawClient stopSending() throws IOException {
        socket.shutdownOutput();
        return this;
    }

    /** The next answer's status, a space, and its body if that has a length. */
    String answer() throws IOException {
        var answer = new StringBuilder(in.readLine().substring("HTTP/1.1 ".length(), "HTTP/1.1 200 ".length()));
        int length = 0;
        for (String header = in.readLine(); !header.isEmpty(); header = in.readLine()) {
            if (header.startsWith("Content-Length: ")) {
                length = Integer.parseInt(header.substring("Content-Length: ".length()));
            }
        }
        for (; length > 0; length--) {
            answer.append((char) in.read());
        }
        return answer.toString();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
