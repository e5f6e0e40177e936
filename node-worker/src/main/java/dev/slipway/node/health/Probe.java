package dev.slipway.node.health;

import dev.slipway.node.clock.AwakeClock;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Locations;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** One workload's health check. It takes a connection of its own each time, and never goes through a proxy. */
public record Probe(HealthCheck check, Endpoint endpoint, Duration timeout) {

    /** A forwarder gets this part of the timeout to hang up. */
    private static final int FORWARDER_SHARE = 6;

    private static final int WITNESS_PAUSE_MILLIS = 50;
    private static final int MAX_BODY_BYTES = 256 << 10;

    /** How often a check that timed out on a starved node is made again, each time with twice as long. */
    private static final int MAX_REPEATS = 3;

    /** What was found instead of a healthy answer, in words that hold nothing of the workload's own. */
    public Optional<String> fault() {
        long began = AwakeClock.nanoTime();
        for (int repeat = 0; ; repeat++) {
            try {
                return new Probe(check, endpoint, timeout.multipliedBy(1L << repeat)).attempt();
            } catch (SocketTimeoutException e) {
                boolean starved = AwakeClock.since(began)
                                .compareTo(timeout.multipliedBy(3).dividedBy(4))
                        < 0;
                if (!starved || repeat == MAX_REPEATS) {
                    return Optional.of("no answer within " + timeout.toMillis() + " ms");
                }
            } catch (ConnectException e) {
                return Optional.of("nothing listening");
            } catch (IOException | URISyntaxException e) {
                return Optional.of("a broken connection");
            }
        }
    }

    /** What a healthy answer is. The query is left out, as it may hold a key. */
    public String expectation() {
        return check.getKind() == CheckKind.HTTP
                ? "an answer to GET " + Locations.redact(path()) + " on port " + endpoint.port()
                : "a listener on port " + endpoint.port();
    }

    private Optional<String> attempt() throws IOException, URISyntaxException {
        return check.getKind() == CheckKind.HTTP ? get() : connect();
    }

    private Optional<String> get() throws IOException, URISyntaxException {
        var http = (HttpURLConnection) uri().toURL().openConnection(Proxy.NO_PROXY);
        try {
            http.setConnectTimeout((int) timeout.toMillis());
            http.setReadTimeout((int) timeout.toMillis());
            http.setInstanceFollowRedirects(false);
            http.setRequestProperty("Connection", "close");
            http.setRequestProperty("Accept", "*/*");
            http.setRequestProperty("User-Agent", "slipway-health");
            int status = http.getResponseCode();
            drain(http, status);
            if (status >= 200 && status < 400) {
                return Optional.empty();
            }
            return Optional.of(status < 0 ? "an answer that is not HTTP" : "status " + status);
        } finally {
            http.disconnect();
        }
    }

    /** Many servers log an error when a client hangs up on the body. The status alone decides. */
    private void drain(HttpURLConnection http, int status) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try (InputStream body = status < 400 ? http.getInputStream() : http.getErrorStream()) {
            byte[] buffer = new byte[4096];
            int left = body == null ? 0 : MAX_BODY_BYTES;
            while (body != null && left > 0 && System.nanoTime() - deadline < 0) {
                int read = body.read(buffer);
                left = read < 0 ? 0 : left - read;
            }
        } catch (IOException e) {
            http.disconnect();
        }
    }

    private Optional<String> connect() throws IOException {
        Endpoint.Witness witness = endpoint.witness();
        Set<String> earlier = witness == null ? Set.of() : witness.accepted();
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), (int) timeout.toMillis());
            boolean reached =
                    witness == null ? !(endpoint.forwarded() && hangsUp(socket)) : isAccepted(socket, witness, earlier);
            return reached ? Optional.empty() : Optional.of("nothing listening behind the port");
        }
    }

    /** Any new connection proves a listener, so it does not matter which one is the check's own. */
    private boolean isAccepted(Socket socket, Endpoint.Witness witness, Set<String> earlier) throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        socket.setSoTimeout(WITNESS_PAUSE_MILLIS);
        while (earlier.containsAll(witness.accepted())) {
            try {
                return socket.getInputStream().read() >= 0 || !earlier.containsAll(witness.accepted());
            } catch (SocketTimeoutException e) {
                if (System.nanoTime() - deadline >= 0) {
                    throw e;
                }
            }
        }
        return true;
    }

    private boolean hangsUp(Socket socket) throws IOException {
        socket.setSoTimeout((int) Math.max(1, timeout.toMillis() / FORWARDER_SHARE));
        try {
            return socket.getInputStream().read() < 0;
        } catch (SocketTimeoutException e) {
            return false;
        }
    }

    private URI uri() throws URISyntaxException {
        try {
            return URI.create(new URI("http://" + endpoint.address() + path()).toASCIIString());
        } catch (URISyntaxException e) {
            // It was typed without escapes.
            String[] parts = path().split("\\?", 2);
            var escaped = new URI("http", endpoint.address(), parts[0], parts.length > 1 ? parts[1] : null, null);
            return URI.create(escaped.toASCIIString());
        }
    }

    private String path() {
        String path = Objects.requireNonNullElse(check.getPath(), "/");
        return path.startsWith("/") ? path : "/" + path;
    }
}
