package dev.slipway.trust.tunnel;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A WebSocket that this side has opened. */
final class ClientPipe implements Pipe, WebSocket.Listener {

    private final CompletableFuture<WebSocket> opened = new CompletableFuture<>();
    private final Inbox inbox = new Inbox();
    private final ByteArrayOutputStream arriving = new ByteArrayOutputStream();

    @Override
    public byte[] read() throws IOException {
        byte[] message = inbox.take();
        opened.join().request(1);
        return message;
    }

    @Override
    public synchronized void write(byte[] message) throws IOException {
        inbox.await(opened.thenCompose(socket -> socket.sendBinary(ByteBuffer.wrap(message), true)));
    }

    @Override
    public void close() {
        inbox.end();
        var unused = opened.thenAccept(WebSocket::abort);
    }

    @Override
    public void onOpen(WebSocket socket) {
        opened.complete(socket);
        socket.request(1);
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer piece, boolean last) {
        byte[] copy = new byte[piece.remaining()];
        piece.get(copy);
        arriving.writeBytes(copy);
        if (arriving.size() > MAX_MESSAGE_BYTES) {
            close();
        } else if (last) {
            byte[] message = arriving.toByteArray();
            arriving.reset();
            inbox.add(message);
        } else {
            socket.request(1);
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
        inbox.end();
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
        inbox.end();
    }
}
