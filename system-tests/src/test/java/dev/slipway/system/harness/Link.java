package dev.slipway.system.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Relays connections to a server on loopback, counts what the server sends, and can slow that to a crawl. */
public final class Link implements AutoCloseable {

    private static final int CHUNK = 8 * Builds.KIB;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket door = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final AtomicLong served = new AtomicLong();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile long slowAfter = Long.MAX_VALUE;

    Link(int serverPort) throws IOException {
        threads.execute(() -> {
            try {
                while (true) {
                    relay(door.accept(), new Socket(InetAddress.getLoopbackAddress(), serverPort));
                }
            } catch (IOException closed) {
                threads.shutdownNow();
            }
        });
    }

    public String address() {
        return "127.0.0.1:" + door.getLocalPort();
    }

    public long served() {
        return served.get();
    }

    /** Those that their clients have not closed. */
    public int connections() {
        return connections.get();
    }

    /** Counts from the link's beginning, as {@link #served} does. */
    public void slowAfter(long bytes) {
        slowAfter = bytes;
    }

    @Override
    public void close() throws IOException {
        door.close();
    }

    private void relay(Socket client, Socket server) {
        connections.incrementAndGet();
        Future<?> unusedRequests = threads.submit(() -> {
            try (client;
                    server) {
                return client.getInputStream().transferTo(server.getOutputStream());
            } finally {
                connections.decrementAndGet();
            }
        });
        Future<?> unusedAnswers = threads.submit(() -> {
            try (client;
                    server) {
                byte[] chunk = new byte[CHUNK];
                for (int count = server.getInputStream().read(chunk);
                        count >= 0;
                        count = server.getInputStream().read(chunk)) {
                    client.getOutputStream().write(chunk, 0, count);
                    if (served.addAndGet(count) > slowAfter) {
                        Thread.sleep(500);
                    }
                }
                return null;
            }
        });
    }
}
