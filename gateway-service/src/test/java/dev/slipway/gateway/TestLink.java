package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.DownKind;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.InviteToken;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.Up;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A node's end of a link that says whatever the test wants, also what no worker would. */
final class TestLink implements WebSocket.Listener, AutoCloseable {

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final BlockingQueue<Object> arrived = new LinkedBlockingQueue<>();
    private final StringBuilder text = new StringBuilder();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final WebSocket socket;
    private long number;

    final Handshake.Answer greeting;

    TestLink(Api gateway) {
        this(gateway, Handshake.PROTOCOL, FrameSchema.DOWN.fingerprint());
    }

    TestLink(Api gateway, int protocol, String reads) {
        String query = "?protocol=" + protocol + "&nonce=n&reads=" + reads;
        socket = HTTP.newWebSocketBuilder()
                .buildAsync(URI.create(gateway.url().replace("http", "ws") + Handshake.PATH + query), this)
                .join();
        greeting = answer();
    }

    Handshake.Greeting greeted() {
        return Handshake.read(Keys.verify(greeting.signedGreeting()).text(), Handshake.Greeting.class);
    }

    /** Returns before the answer. */
    TestLink hello(ECKey key, String token, String name, String writes) {
        String secret =
                token == null ? null : InviteToken.parse(token).orElseThrow().secret();
        return hello(key, new Handshake.Hello(greeted().challenge(), secret, name, false, null, 60_000, writes));
    }

    TestLink hello(ECKey key, Handshake.Hello hello) {
        socket.sendText(Keys.sign(Handshake.write(hello), key), true).join();
        return this;
    }

    Handshake.Answer answer() {
        return Handshake.read((String) take(), Handshake.Answer.class);
    }

    /** Passes over frames of other kinds. */
    Down next(DownKind... kinds) {
        while (true) {
            Down frame = AvroBytes.decode(Down.class, (byte[]) take());
            if (List.of(kinds).contains(frame.getKind())) {
                return frame;
            }
        }
    }

    List<Down> set() {
        next(DownKind.SET_BEGINS);
        return Stream.generate(() -> next(DownKind.ASSIGNMENT, DownKind.UNREADABLE, DownKind.SET_ENDS))
                .takeWhile(frame -> frame.getKind() != DownKind.SET_ENDS)
                .toList();
    }

    /** Gives the receipt. */
    Down say(Up.Builder frame) {
        send(AvroBytes.encode(frame.setNumber(++number).build()));
        Down receipt = next(DownKind.RECEIPT);
        assertThat(receipt.getNumber()).isEqualTo(number);
        assertThat(receipt.getFault()).isNull();
        return receipt;
    }

    void send(byte[] frame) {
        socket.sendBinary(ByteBuffer.wrap(frame), true).join();
    }

    void awaitEnd() {
        Eventually.until(() -> ended.getCount() == 0);
    }

    @Override
    public void close() {
        socket.abort();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
        text.append(piece);
        if (last) {
            arrived.add(text.toString());
            text.setLength(0);
        }
        from.request(1);
        return null;
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
        while (piece.hasRemaining()) {
            bytes.write(piece.get());
        }
        if (last) {
            arrived.add(bytes.toByteArray());
            bytes.reset();
        }
        from.request(1);
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        ended.countDown();
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable failure) {
        ended.countDown();
    }

    private Object take() {
        Eventually.until(() -> ended.getCount() == 0 || !arrived.isEmpty());
        assertThat(arrived).as("what has arrived before the link ended").isNotEmpty();
        return arrived.remove();
    }
}
