package dev.slipway.node.link;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Handshake;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One WebSocket. One thread takes its messages, and any may send. Nothing is read ahead of the one that is being taken. */
final class LinkSocket implements WebSocket.Listener, AutoCloseable {

    private final CompletableFuture<WebSocket> opened = new CompletableFuture<>();

    /** Text, bytes, and at last the {@link IOException} that has ended it. */
    private final BlockingQueue<Object> arrived = new LinkedBlockingQueue<>();

    private final StringBuilder text = new StringBuilder();
    private ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    // Guarded by this.
    private CompletableFuture<WebSocket> lastSend = opened;
    private long sentAt = System.nanoTime();
    private long askedAt;
    private boolean awaitsAnswer;

    /** Empty if none is whole within that time. */
    <T> Optional<T> take(Class<T> type, Duration timeout) throws IOException, InterruptedException {
        Object message = arrived.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
        if (message instanceof IOException end) {
            throw end;
        } else if (message == null) {
            return Optional.empty();
        } else if (!type.isInstance(message)) {
            throw new IOException("the gateway spoke out of turn");
        }
        opened.join().request(1);
        return Optional.of(type.cast(message));
    }

    void send(String message) {
        send(socket -> socket.sendText(message, true));
    }

    /** Returns at once. Those who send wait for receipts, which bounds what queues here. */
    void send(byte[] frame) {
        send(socket -> socket.sendBinary(ByteBuffer.wrap(frame), true));
    }

    synchronized Duration sinceLastSend() {
        return Duration.ofNanos(System.nanoTime() - sentAt);
    }

    /** For how long it has heard not one byte in answer to what it has sent. */
    synchronized Duration unanswered() {
        return Duration.ofNanos(awaitsAnswer ? System.nanoTime() - askedAt : 0);
    }

    @Override
    public void close() {
        var unused = opened.thenAccept(WebSocket::abort);
    }

    @Override
    public void onOpen(WebSocket socket) {
        opened.complete(socket);
        socket.request(1);
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence piece, boolean last) {
        text.append(piece);
        if (isWhole(socket, text.length() > Handshake.MAX_MESSAGE_CHARACTERS * 2, last)) {
            arrived.add(text.toString());
            text.setLength(0);
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer piece, boolean last) {
        byte[] copy = new byte[piece.remaining()];
        piece.get(copy);
        bytes.writeBytes(copy);
        if (isWhole(socket, bytes.size() > FrameSchema.MAX_BYTES, last)) {
            arrived.add(bytes.toByteArray());
            bytes = new ByteArrayOutputStream();
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
        arrived.add(new IOException("the gateway closed the link"));
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
        arrived.add(new IOException(requireNonNullElse(failure.getMessage(), "the link broke"), failure));
    }

    private boolean isWhole(WebSocket socket, boolean tooLarge, boolean last) {
        synchronized (this) {
            awaitsAnswer = false;
        }
        if (tooLarge) {
            arrived.add(new IOException("the gateway sent a message that is too large"));
        } else if (!last) {
            socket.request(1);
        }
        return last && !tooLarge;
    }

    private synchronized void send(Function<WebSocket, CompletableFuture<WebSocket>> write) {
        sentAt = System.nanoTime();
        askedAt = awaitsAnswer ? askedAt : sentAt;
        awaitsAnswer = true;
        lastSend = lastSend.thenCompose(write);
    }
}
