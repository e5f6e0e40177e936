package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.system.harness.Patience;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;

/** A request on a socket of its own. Unlike the JDK's client, it hears an answer that comes before its body has ended. */
final class RawRequest implements AutoCloseable {

    private static final byte[] CHUNK = ("4000\r\n" + "#".repeat(0x4000) + "\r\n").getBytes(UTF_8);

    private final Socket socket;

    /** @param line such as {@code GET /v1/nodes} */
    RawRequest(String url, String token, String line, String header) throws IOException {
        URI server = URI.create(url);
        socket = new Socket(server.getHost(), server.getPort());
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
        String head = "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n";
        socket.getOutputStream()
                .write(head.formatted(line, server.getAuthority(), token, header)
                        .getBytes(UTF_8));
    }

    void send(String part) throws IOException {
        socket.getOutputStream().write(part.getBytes(UTF_8));
    }

    /** Sends chunks until the answer begins, and gives its status. */
    int sendUntilAnswered() throws IOException {
        OutputStream out = socket.getOutputStream();
        while (socket.getInputStream().available() == 0) {
            out.write(CHUNK);
        }
        return status();
    }

    int status() throws IOException {
        String first = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        return Integer.parseInt(first.substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
