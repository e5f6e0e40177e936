package dev.slipway.trust.tunnel;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Makes a WebSocket's callbacks into the blocking calls of a {@link Pipe}. Its owner asks for one message at a time. */
public final class Inbox {

    private static final byte[] END = new byte[0];

    private final BlockingQueue<byte[]> arrived = new LinkedBlockingQueue<>();
    private volatile CompletableFuture<?> writing = new CompletableFuture<>();
    private volatile boolean ended;

    public void add(byte[] message) {
        if (message.length > 0) {
            arrived.add(message);
        } else {
            end();
        }
    }

    public void end() {
        ended = true;
        arrived.add(END);
        writing.completeExceptionally(closed());
    }

    public byte[] take() throws IOException {
        try {
            byte[] message = arrived.poll(Pipe.LONGEST_SILENCE.toSeconds(), TimeUnit.SECONDS);
            if (message == null) {
                throw new IOException("the other end has fallen silent");
            } else if (message.length == 0) {
                arrived.add(END);
                throw closed();
            }
            return message;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** For one write at a time. */
    public void await(CompletableFuture<?> write) throws IOException {
        writing = write;
        if (ended) {
            write.completeExceptionally(closed());
        }
        try {
            write.get();
        } catch (ExecutionException e) {
            throw new IOException(closed().getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private static IOException closed() {
        return new IOException("the connection has been closed");
    }
}
