package dev.slipway.system.benchmark;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.InviteToken;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.link.UpKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** A linked node that does {@link SimulatedWork}. It does a worker's whole handshake over TLS, and sends its heartbeat and keep-alives. */
final class SimulatedLink {

    static final Duration KEEP_ALIVE = Duration.ofSeconds(10);

    private final HttpClient http;
    private final String url;
    private final InviteToken invite;
    private final String name;
    private final ECKey key = Keys.generate();
    private volatile boolean joined;
    private volatile Connection connection;
    private final SimulatedWork work = new SimulatedWork(
            event -> connection.send(Up.newBuilder().setKind(UpKind.STAGE_EVENT).setEvent(event)));

    SimulatedLink(HttpClient http, String url, InviteToken invite, String name) {
        this.http = http;
        this.url = url;
        this.invite = invite;
        this.name = name;
    }

    /** Completes once the API shows the node through this link. Like a worker, it tries again if a link fails before. */
    CompletableFuture<Void> connect() {
        var attempt = new Connection();
        connection = attempt;
        String query = "?protocol=" + Handshake.PROTOCOL + "&nonce=" + Handshake.newNonce() + "&reads="
                + FrameSchema.DOWN.fingerprint();
        http.newWebSocketBuilder()
                .connectTimeout(Handshake.TIME_LIMIT)
                .buildAsync(URI.create(url.replaceFirst("http", "ws") + Handshake.PATH + query), attempt)
                .whenComplete((socket, failure) ->
                        Optional.ofNullable(failure).ifPresent(attempt.registered::completeExceptionally));
        return attempt.registered.exceptionallyComposeAsync(
                failure -> connect(), CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));
    }

    void keepAlive() {
        Connection open = connection;
        if (open != null && open.hasItsSet) {
            open.send(Up.newBuilder().setKind(UpKind.KEEP_ALIVE));
        }
    }

    void drop() {
        connection.hasItsSet = false;
        connection.socket.abort();
    }

    private final class Connection implements WebSocket.Listener {

        final CompletableFuture<Void> registered = new CompletableFuture<>();
        final StringBuilder text = new StringBuilder();
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        volatile WebSocket socket;
        volatile boolean hasItsSet;
        CompletableFuture<WebSocket> lastSend;

        @Override
        public void onOpen(WebSocket opened) {
            socket = opened;
            opened.request(Long.MAX_VALUE);
        }

        @Override
        public synchronized CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
            text.append(piece);
            if (last) {
                Handshake.Answer answer = Handshake.read(text.toString(), Handshake.Answer.class);
                text.setLength(0);
                joined |= answer.welcome() != null;
                if (answer.signedGreeting() != null) {
                    String challenge = Handshake.read(
                                    Keys.verify(answer.signedGreeting()).text(), Handshake.Greeting.class)
                            .challenge();
                    var hello = new Handshake.Hello(
                            challenge, joined ? null : invite.secret(), name, true, null, KEEP_ALIVE.toMillis(), null);
                    lastSend = from.sendText(Keys.sign(Handshake.write(hello), key), true);
                }
            }
            return null;
        }

        @Override
        public CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
            while (piece.hasRemaining()) {
                bytes.write(piece.get());
            }
            if (last) {
                Down frame = AvroBytes.decode(Down.class, bytes.toByteArray());
                DownKind kind = frame.getKind();
                bytes.reset();
                if (kind == DownKind.SET_ENDS) {
                    send(Up.newBuilder().setKind(UpKind.HEARTBEAT).setHeartbeat(SimulatedFleet.heartbeatOf(name)));
                    hasItsSet = true;
                } else if (kind == DownKind.ASSIGNMENT) {
                    work.assigned(frame.getKey(), frame.getAssignment());
                } else if (kind == DownKind.REGISTERED) {
                    registered.complete(null);
                }
            }
            return null;
        }

        @Override
        public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
            onError(from, new IOException("closed"));
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable failure) {
            registered.completeExceptionally(failure);
        }

        synchronized void send(Up.Builder frame) {
            ByteBuffer encoded = ByteBuffer.wrap(AvroBytes.encode(frame.build()));
            lastSend = lastSend.thenCompose(open -> open.sendBinary(encoded, true));
        }
    }
}
