package dev.slipway.node.health;

import dev.slipway.origin.Url;
import dev.slipway.schemas.plan.Locations;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;

/**
 * Passes on a status below 400. It follows redirects that stay with the workload, and connects to nothing else.
 *
 * @param ownPorts those by which the workload may name itself in a redirect
 */
public record HttpProbe(
        Endpoint endpoint, boolean https, String path, Map<String, String> headers, Set<Integer> ownPorts)
        implements Probe {

    private static final int MOST_REDIRECTS = 10;
    private static final int MOST_BODY_BYTES = 256 << 10;
    private static final Http1Config BOUNDS = Http1Config.custom()
            .setMaxLineLength(16 << 10)
            .setMaxHeaderCount(200)
            .build();

    private record Answer(int status, @Nullable String location, String beginning) {}

    /** A check asks whether the instance is well, and knows which one it has connected to. */
    private static final class AnyCertificate {
        static final SSLSocketFactory SOCKETS = create();

        private static SSLSocketFactory create() {
            try {
                return SSLContexts.custom()
                        .loadTrustMaterial(null, (chain, kind) -> true)
                        .build()
                        .getSocketFactory();
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("every JVM has TLS", e);
            }
        }
    }

    /** The query is left out, as it may hold a key. */
    @Override
    public String expectation() {
        return "an answer to GET " + Locations.redact(path) + " on port " + endpoint.port();
    }

    @Override
    public Optional<Finding> ask(Duration timeout) throws IOException {
        try {
            return follow(timeout);
        } catch (InterruptedIOException | ConnectException e) {
            throw e;
        } catch (SSLException e) {
            return Optional.of(new Finding("no TLS handshake"));
        } catch (HttpException e) {
            return Optional.of(wantsTls(timeout).orElseGet(() -> new Finding("an answer that is not HTTP")));
        } catch (IOException e) {
            return Optional.of(wantsTls(timeout).orElseThrow(() -> e));
        }
    }

    private Optional<Finding> follow(Duration timeout) throws IOException, HttpException {
        Url first = Url.parse((https ? "https://" : "http://") + host() + path)
                .orElseThrow(() -> new ProtocolException("the header Host names no host"));
        Url url = first;
        for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
            Answer answer = get(url, timeout);
            if (answer.status() >= HttpStatus.SC_BAD_REQUEST) {
                var found = new Finding(
                        "status " + answer.status() + (redirects == 0 ? "" : " after a redirect"), answer.beginning());
                return Optional.of(
                        answer.status() == HttpStatus.SC_BAD_REQUEST
                                ? wantsTls(timeout).orElse(found)
                                : found);
            }
            Optional<Url> next = Optional.ofNullable(answer.location())
                    .filter(location -> answer.status() >= HttpStatus.SC_MULTIPLE_CHOICES)
                    .flatMap(url::resolve)
                    .filter(target -> isOwn(target, first));
            if (next.isEmpty()) {
                return Optional.empty();
            }
            url = next.get();
        }
        return Optional.of(new Finding("redirects without end"));
    }

    private boolean isOwn(Url target, Url first) {
        return target.scheme().equals(first.scheme())
                && (target.host().equals(first.host()) || target.host().equals("localhost"))
                && (target.port() == first.port() || ownPorts.contains(target.port()));
    }

    private Answer get(Url url, Duration timeout) throws IOException, HttpException {
        var request = new BasicClassicHttpRequest("GET", (HttpHost) null, url.target());
        request.setHeader(HttpHeaders.HOST, host());
        request.setHeader(HttpHeaders.ACCEPT, "*/*");
        request.setHeader(HttpHeaders.USER_AGENT, "slipway-health");
        headers.forEach(request::setHeader);
        request.setHeader(HttpHeaders.CONNECTION, "close");
        try (Socket plain = endpoint.connect(timeout);
                var connection = new DefaultBHttpClientConnection(BOUNDS)) {
            connection.bind(https ? secure(plain, url.host()) : plain);
            connection.sendRequestHeader(request);
            connection.flush();
            ClassicHttpResponse response = connection.receiveResponseHeader();
            // Such as Early Hints.
            for (int i = 0; i < MOST_REDIRECTS && response.getCode() < HttpStatus.SC_OK; i++) {
                response = connection.receiveResponseHeader();
            }
            Header location = response.getFirstHeader(HttpHeaders.LOCATION);
            return new Answer(
                    response.getCode(),
                    location == null ? null : location.getValue(),
                    drain(connection, response, timeout));
        }
    }

    /** Many servers log an error when a client hangs up on the body. The status alone decides. */
    private static String drain(
            DefaultBHttpClientConnection connection, ClassicHttpResponse response, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        var beginning = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        try {
            if (MessageSupport.canResponseHaveBody("GET", response)) {
                connection.receiveResponseEntity(response);
            }
            InputStream body = response.getEntity() == null
                    ? InputStream.nullInputStream()
                    : response.getEntity().getContent();
            int total = 0;
            for (int count = body.read(buffer);
                    count >= 0 && total < MOST_BODY_BYTES && System.nanoTime() - deadline < 0;
                    count = body.read(buffer)) {
                beginning.write(buffer, 0, Math.min(count, Finding.MOST_BYTES - beginning.size()));
                total += count;
            }
        } catch (IOException | HttpException e) {
            return beginning.toString(StandardCharsets.ISO_8859_1);
        }
        return beginning.toString(StandardCharsets.ISO_8859_1);
    }

    private Optional<Finding> wantsTls(Duration timeout) {
        if (https) {
            return Optional.empty();
        }
        try (Socket plain = endpoint.connect(timeout);
                SSLSocket unused = secure(plain, endpoint.host())) {
            return Optional.of(new Finding("a port with TLS, for which the check needs 'scheme: https'"));
        } catch (IOException noTls) {
            return Optional.empty();
        }
    }

    private static SSLSocket secure(Socket plain, String name) throws IOException {
        var socket = (SSLSocket) AnyCertificate.SOCKETS.createSocket(plain, name, plain.getPort(), true);
        socket.startHandshake();
        return socket;
    }

    private String host() {
        return headers.entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase(HttpHeaders.HOST))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(endpoint::address);
    }
}
