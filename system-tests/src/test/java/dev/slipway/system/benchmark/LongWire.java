package dev.slipway.system.benchmark;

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

/** Relays connections on loopback as a far network would: each byte takes half a round trip, and connecting a whole one. */
final class LongWire implements AutoCloseable {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket door = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final Duration roundTrip;

    LongWire(int serverPort, Duration roundTrip) throws IOException {
        this.roundTrip = roundTrip;
        threads.submit(() -> {
            while (true) {
                Socket client = door.accept();
                threads.submit(() -> relay(client, serverPort));
            }
        });
    }

    int port() {
        return door.getLocalPort();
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
            threads.submit(() -> carry(server, client));
            return carry(client, server);
        }
    }

    private Void carry(Socket from, Socket to) throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        ScheduledExecutorService inFlight = Executors.newSingleThreadScheduledExecutor();
        try {
            byte[] buffer = new byte[64 << 10];
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                byte[] chunk = Arrays.copyOf(buffer, count);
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
            inFlight.awaitTermination(roundTrip.toMillis(), TimeUnit.MILLISECONDS);
        }
        return null;
    }
}
