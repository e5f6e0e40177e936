package dev.slipway.trust.tunnel;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** An end of a tunnel. It keeps the way open while there is nothing to say. One thread receives, and any may send. */
public final class Tunnel implements AutoCloseable {

    private static final Duration KEEP_ALIVE_EVERY = Duration.ofSeconds(15);

    /** Small enough to pass a thin link well within the longest silence. */
    private static final int CHUNK_BYTES = 16 << 10;

    /** Work that may fail as the tunnel does. */
    public interface Work {
        void run() throws IOException, InterruptedException;
    }

    private final Pipe pipe;
    private final Thread keeper;
    private final CompletableFuture<Boolean> broken = new CompletableFuture<>();

    public Tunnel(Pipe pipe) {
        this.pipe = pipe;
        keeper = inBackground(() -> {
            try {
                while (true) {
                    Thread.sleep(KEEP_ALIVE_EVERY.toMillis());
                    pipe.write(Frame.of(Frame.Kind.KEEP_ALIVE).encode());
                }
            } catch (IOException e) {
                broken.complete(true);
            }
        });
    }

    /** Its failure ends only itself. Whoever receives finds out if the tunnel has broken. */
    public static Thread inBackground(Work work) {
        var thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException | InterruptedException ended) {
                        // See above.
                    }
                },
                "tunnel");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** For whoever may be held up by a reader of its own, and so would not find out. */
    public void onBroken(Work ending) {
        var unused = broken.thenRun(() -> inBackground(ending));
    }

    /** For a client. It closes the tunnel and throws unless the node has done what was asked. */
    public Tunnel begin(Frame request) throws IOException {
        try {
            send(request);
            Frame answer = receive();
            if (answer.kind() != Frame.Kind.STARTED) {
                throw new IOException(answer.text());
            }
            return this;
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    public Frame receive() throws IOException {
        Frame frame = Frame.decode(pipe.read());
        while (frame.kind() == Frame.Kind.KEEP_ALIVE) {
            frame = Frame.decode(pipe.read());
        }
        return frame;
    }

    public void send(Frame frame) throws IOException {
        pipe.write(frame.encode());
    }

    /** To the end of the stream. */
    public void send(Frame.Kind kind, InputStream in) throws IOException {
        byte[] buffer = new byte[CHUNK_BYTES];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            send(new Frame(kind, ByteBuffer.wrap(buffer, 0, count)));
        }
    }

    /**
     * Carries a connection both ways, until both have ended. An end says EXIT once it has sent and received everything, so
     * the other can close without cutting anything off.
     */
    public void carry(Socket socket) throws IOException {
        var open = new AtomicInteger(2);
        socket.setTcpNoDelay(true);
        onBroken(socket::close);
        inBackground(() -> {
            try {
                send(Frame.Kind.DATA, socket.getInputStream());
                send(Frame.of(Frame.Kind.END_OF_DATA));
                endOneWay(open);
            } catch (IOException e) {
                close();
            }
        });
        for (Frame frame = receive(); frame.kind() != Frame.Kind.EXIT; frame = receive()) {
            if (frame.kind() == Frame.Kind.DATA) {
                frame.writeTo(socket.getOutputStream());
            } else if (frame.kind() == Frame.Kind.FAULT) {
                throw new IOException(frame.text());
            } else if (frame.kind() == Frame.Kind.END_OF_DATA) {
                socket.shutdownOutput();
                endOneWay(open);
            }
        }
    }

    private void endOneWay(AtomicInteger open) throws IOException {
        if (open.decrementAndGet() == 0) {
            send(Frame.of(Frame.Kind.EXIT, "0"));
        }
    }

    @Override
    public void close() {
        keeper.interrupt();
        pipe.close();
    }
}
