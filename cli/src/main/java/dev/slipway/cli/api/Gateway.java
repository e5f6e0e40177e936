package dev.slipway.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.terminal.Shell;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.RefusedUpgradeException;
import dev.slipway.trust.tunnel.Tunnel;
import dev.slipway.trust.tunnel.WebSockets;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's HTTP API. A request that changes something carries one Idempotency-Key through all its tries, so trying
 * again is always safe. It uses {@link HttpURLConnection}, which starts much faster than the JDK's newer client and can
 * time out in the middle of a body.
 */
public final class Gateway {

    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
    private static final int READ_TIMEOUT_MILLIS = 60_000;
    private static final int MAX_ANSWER_BYTES = 64 << 20;
    private static final int PAGE_SIZE = 100;

    private final Connection connection;
    private final ServerTrust trust;
    private final ProxyRoute way;
    private final Duration patience;
    private final Consumer<String> notices;
    private boolean reached;
    private @Nullable WebSockets sockets;

    /** @param notices told, once for each outage, that the gateway is being waited for */
    public Gateway(
            Connection connection, Map<String, String> environment, Duration patience, Consumer<String> notices) {
        this(connection, new ProxyRoute(connection.url(), environment), patience, notices);
    }

    private Gateway(Connection connection, ProxyRoute way, Duration patience, Consumer<String> notices) {
        this.way = way;
        this.connection = connection;
        this.trust = new ServerTrust(connection.url(), connection.pin());
        this.patience = patience;
        this.notices = notices;
    }

    public Gateway withPatience(Duration other) {
        Gateway patient = new Gateway(connection, way, other, notices);
        patient.reached = reached;
        return patient;
    }

    public String url() {
        return connection.url().text();
    }

    public Json get(Route route) {
        return call("GET", route, http -> {});
    }

    /** Empty if there is no such thing. */
    public Optional<Json> find(Route route) {
        return unlessMissing(() -> get(route));
    }

    public boolean has(Route route) {
        return unlessMissing(() -> call("HEAD", route, http -> {})).isPresent();
    }

    /** Up to {@code limit} items of a list, over as many pages as that takes. */
    public List<Json> list(Route route, int limit) {
        List<Json> items = new ArrayList<>();
        String cursor = null;
        do {
            Json page = get(route.with("limit", Math.min(PAGE_SIZE, limit - items.size()))
                    .with("cursor", cursor));
            items.addAll(page.list("items"));
            cursor = page.has("next") ? page.text("next") : null;
        } while (cursor != null && items.size() < limit);
        return items;
    }

    public List<Json> list(Route route) {
        return list(route, Integer.MAX_VALUE);
    }

    public Json post(Route route) {
        return send("POST", route, new byte[0]);
    }

    public Json post(Route route, Json body) {
        return send("POST", route, body.toCompactText().getBytes(UTF_8));
    }

    public Json delete(Route route) {
        String key = UUID.randomUUID().toString();
        return call("DELETE", route, http -> http.setRequestProperty("Idempotency-Key", key));
    }

    /** @param body JSON or YAML, which the gateway tells apart by itself */
    public Json send(String method, Route route, byte[] body) {
        return send(method, route, body.length > 0 && body[0] == '{' ? "application/json" : "application/yaml", body);
    }

    public Json putText(Route route, byte[] text) {
        return send("PUT", route, "text/plain; charset=utf-8", text);
    }

    private Json send(String method, Route route, String type, byte[] body) {
        String key = UUID.randomUUID().toString();
        return call(method, route, http -> {
            http.setRequestProperty("Idempotency-Key", key);
            http.setRequestProperty("Content-Type", type);
            http.setDoOutput(true);
            try (OutputStream out = http.getOutputStream()) {
                out.write(body);
            }
        });
    }

    /** Streams a file once the gateway has agreed to take it, telling {@code progress} the bytes sent in the present try. */
    public void upload(Route route, Path file, LongConsumer progress) {
        call("PUT", route, http -> {
            long size = Files.size(file);
            http.setRequestProperty("Content-Type", "application/octet-stream");
            http.setRequestProperty("Expect", "100-continue");
            http.setDoOutput(true);
            http.setFixedLengthStreamingMode(size);
            try (InputStream in = Files.newInputStream(file);
                    OutputStream out = http.getOutputStream()) {
                byte[] buffer = new byte[1 << 16];
                long sent = 0;
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                    sent += count;
                    progress.accept(sent);
                }
            } catch (ProtocolException declined) {
                requireRoom(size);
                // Whatever was in the way may have gone since, so only a bare status is left to tell.
                throw unlessFinal(RefusedException.of(http.getResponseCode(), new byte[0]), Duration.ZERO);
            } catch (IOException cut) {
                requireRoom(size);
                throw cut;
            }
        });
    }

    /** {@link HttpURLConnection} drops an answer that comes before the body has been sent, so its reason is asked for. */
    private void requireRoom(long size) throws IOException {
        open("GET", Route.of("blobs", "room").with("size", size), http -> {}).disconnect();
    }

    /** Appends to the file what it still lacks, and goes on after a cut. */
    public void download(Route route, Path file) throws IOException {
        Patience waiting = new Patience(patience, notices);
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
            while (true) {
                long before = Files.size(file);
                try {
                    HttpURLConnection http =
                            open("GET", route, opened -> opened.setRequestProperty("Range", "bytes=" + before + "-"));
                    if (copy(http.getInputStream(), out, file) >= http.getContentLengthLong()) {
                        return;
                    }
                    throw new IOException("its answer was cut short");
                } catch (IOException e) {
                    if (Files.size(file) > before) {
                        waiting.regain();
                    }
                    pauseOrGiveUp(waiting, e);
                }
            }
        }
    }

    /** A full disk is no reason to try again. */
    private static long copy(InputStream in, OutputStream out, Path file) throws IOException {
        try (in) {
            long copied = 0;
            for (byte[] bytes = in.readNBytes(1 << 16); bytes.length > 0; bytes = in.readNBytes(1 << 16)) {
                try {
                    out.write(bytes);
                } catch (IOException e) {
                    throw CommandFailedException.cannotWrite(file, e);
                }
                copied += bytes.length;
            }
            return copied;
        }
    }

    /** Returns once the node has done what the first frame asks. It is not tried again, since a command may have run. */
    public Tunnel tunnel(Route route, Frame request) {
        try {
            var tunnel =
                    new Tunnel(sockets().open(url() + route.path() + route.query(), "Bearer " + connection.token()));
            return tunnel.begin(request);
        } catch (RefusedUpgradeException e) {
            throw RefusedException.of(e.status(), e.body().getBytes(UTF_8));
        } catch (IOException e) {
            trust.failIfUntrusted(e);
            throw new CommandFailedException(String.valueOf(e.getMessage()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailedException("interrupted", e);
        }
    }

    private synchronized WebSockets sockets() {
        if (sockets == null) {
            // A plain request tells best why a gateway cannot be reached.
            get(Route.of("whoami"));
            sockets = way.sockets(trust.context());
        }
        return sockets;
    }

    /** Feeds a long answer to {@code stream} line by line, and connects again until it is complete. */
    public void follow(LineStream stream) {
        Patience waiting = new Patience(patience, notices);
        while (!stream.isComplete()) {
            HttpURLConnection http = null;
            try {
                http = open("GET", stream.route(), opened -> stream.headers().forEach(opened::setRequestProperty));
                BufferedReader lines = new BufferedReader(new InputStreamReader(http.getInputStream(), UTF_8));
                String line;
                while (!stream.isComplete() && (line = lines.readLine()) != null) {
                    waiting.regain();
                    stream.accept(line);
                }
                stream.ended();
                if (!stream.isComplete()) {
                    throw new IOException("it closed the connection");
                }
            } catch (IOException e) {
                // Silence on an open stream is no outage: there may be nothing to tell.
                if (http != null && e instanceof SocketTimeoutException) {
                    waiting.regain();
                } else {
                    pauseOrGiveUp(waiting, e);
                }
                stream.broke();
            } finally {
                if (http != null) {
                    http.disconnect();
                }
            }
        }
    }

    private Json call(String method, Route route, Sender sender) {
        Patience waiting = new Patience(patience, notices);
        while (true) {
            try {
                HttpURLConnection http = open(method, route, sender);
                byte[] body = read(http.getInputStream());
                if (!method.equals("HEAD") && body.length < http.getContentLengthLong()) {
                    throw new IOException("its answer was cut short");
                }
                return body.length == 0
                        ? Json.object()
                        : Json.tryParse(body)
                                .orElseThrow(() -> new CommandFailedException(
                                        "expected JSON from " + connection.url() + "; is that a Slipway gateway?"));
            } catch (IOException e) {
                pauseOrGiveUp(waiting, e);
            }
        }
    }

    /** A connection whose answer is a success. Redirects are not followed, so the token stays where it was meant to go. */
    private HttpURLConnection open(String method, Route route, Sender sender) throws IOException {
        HttpURLConnection http = way.open(URI.create(url() + route.path() + route.query()));
        trust.applyTo(http);
        http.setRequestMethod(method);
        http.setInstanceFollowRedirects(false);
        http.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        http.setReadTimeout(READ_TIMEOUT_MILLIS);
        http.setRequestProperty("Authorization", "Bearer " + connection.token());
        http.setRequestProperty("Accept", "application/json, application/problem+json, */*;q=0.1");
        sender.prepare(http);
        int status = http.getResponseCode();
        reached = true;
        if (status / 100 == 2) {
            return http;
        }
        RefusedException refusal = RefusedException.of(status, read(http.getErrorStream()));
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED && connection.login() != null) {
            throw refusal.reworded("the gateway does not accept the token of the login " + connection.login()
                    + "; store another with: slipway login " + connection.login() + " " + Shell.quote(url())
                    + (connection.pin() == null ? "" : " --pin " + connection.pin()));
        }
        throw unlessFinal(
                status / 100 == 3
                        ? refusal.reworded(connection.url() + " redirects to " + http.getHeaderField("Location")
                                + "; use the gateway's own address in SLIPWAY_URL or the login")
                        : refusal,
                Duration.ofSeconds(http.getHeaderFieldInt("Retry-After", 0)));
    }

    /** Throws a refusal that is not worth another try. */
    private static UnavailableException unlessFinal(RefusedException refusal, Duration retryAfter) {
        if (!refusal.isPassing()) {
            throw refusal;
        }
        return new UnavailableException(refusal, retryAfter);
    }

    private void pauseOrGiveUp(Patience waiting, IOException failure) {
        if (failure instanceof UnavailableException unavailable) {
            String reason = unavailable.refusal.status() == RefusedException.TOO_MANY_REQUESTS
                    ? "The gateway asks to slow down"
                    : "The gateway is not ready";
            if (!waiting.pause(reason, unavailable.retryAfter)) {
                throw unavailable.refusal;
            }
            return;
        }
        trust.failIfUntrusted(failure);
        boolean neverConnected = failure instanceof ConnectException
                || failure instanceof UnknownHostException
                || failure instanceof SSLHandshakeException;
        String reason = failure instanceof UnknownHostException ? "unknown host" : failure.getMessage();
        if (neverConnected && !reached) {
            throw new CommandFailedException(
                    "cannot reach Slipway at " + connection.url() + way.remark() + ": " + reason
                            + "\nCheck that it is running; 'slipway up' starts one on this machine.",
                    failure);
        }
        reached = true;
        if (!waiting.pause("Lost the connection to the gateway", Duration.ZERO)) {
            throw new CommandFailedException(
                    "gave up on the gateway at " + connection.url() + way.remark() + ": " + reason, failure);
        }
    }

    private static Optional<Json> unlessMissing(Supplier<Json> request) {
        try {
            return Optional.of(request.get());
        } catch (RefusedException e) {
            if (e.status() == HttpURLConnection.HTTP_NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static byte[] read(@Nullable InputStream body) throws IOException {
        try (body) {
            return body == null ? new byte[0] : body.readNBytes(MAX_ANSWER_BYTES);
        }
    }

    private interface Sender {
        void prepare(HttpURLConnection http) throws IOException;
    }

    private static final class UnavailableException extends IOException {

        private final RefusedException refusal;
        private final Duration retryAfter;

        UnavailableException(RefusedException refusal, Duration retryAfter) {
            super(refusal);
            this.refusal = refusal;
            this.retryAfter = retryAfter;
        }
    }
}
