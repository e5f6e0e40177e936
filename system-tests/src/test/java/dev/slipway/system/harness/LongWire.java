package dev.slipway.system.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Relays connections on loopback as a far network would: each byte takes half a round trip, connecting takes a whole one, and all
 * connections share one rate in each direction. It counts what it carries.
 */
public final class LongWire implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket door = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final Duration roundTrip;
    private final long bytesPerSecond;
    private final AtomicLong carried = new AtomicLong();

    // Until when each direction is taken.
    private final AtomicLong up = new AtomicLong(System.nanoTime());
    private final AtomicLong down = new AtomicLong(System.nanoTime());

    public LongWire(int serverPort, Duration roundTrip) throws IOException {
        this(serverPort, roundTrip, Long.MAX_VALUE);
    }

    public LongWire(int serverPort, Duration roundTrip, long bytesPerSecond) throws IOException {
        this.roundTrip = roundTrip;
        this.bytesPerSecond = bytesPerSecond;
        threads.submit(() -> {
            while (true) {
                Socket client = door.accept();
                threads.submit(() -> relay(client, serverPort));
            }
        });
    }

    public int port() {
        return door.getLocalPort();
    }

    /** In both directions together. */
    public long carried() {
        return carried.get();
    }

    @Override
    public void close() throws IOException {
        door.close();
        threads.shutdownNow();
    }

    private Void relay(Socket client, int serverPort) throws IOException, InterruptedException {
        Thread.sleep(roundTrip.toMillis());
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            threads.submit(() -> {
                try (client) {
                    return carry(server, client, down);
                }
            });
            return carry(client, server, up);
        }
    }

    private Void carry(Socket from, Socket to, AtomicLong takenUntil) throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        ScheduledExecutorService inFlight = Executors.newSingleThreadScheduledExecutor();
        try {
            byte[] buffer = new byte[(int) Math.min(64 << 10, bytesPerSecond / 40)];
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                byte[] chunk = Arrays.copyOf(buffer, count);
                carried.addAndGet(count);
                long takes = TimeUnit.SECONDS.toNanos(count) / bytesPerSecond;
                TimeUnit.NANOSECONDS.sleep(takenUntil.updateAndGet(until -> Math.max(until, System.nanoTime()) + takes)
                        - System.nanoTime());
                inFlight.schedule(
                        () -> {
                            to.getOutputStream().write(chunk);
                            return null;
                        },
                        roundTrip.toMillis() / 2,
                        TimeUnit.MILLISECONDS);
            }
        } finally {
            inFlight.shutdown();
            inFlight.awaitTermination(roundTrip.toMillis() + 1000, TimeUnit.MILLISECONDS);
        }
        return null;
    }
}
