package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A worker's only way to the brokers. A cut is silent, as on a real network: nothing passes and nobody is told. The
 * connections that it caught stay dead, as they do behind a router that has forgotten them.
 */
public final class Cable implements AutoCloseable {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServerSocket> doors;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private boolean cut;

    private static final class Connection {
        volatile boolean dead;
    }

    Cable(List<Integer> brokerPorts) {
        doors = brokerPorts.stream().map(this::open).toList();
    }

    /** One for each broker. */
    List<Integer> ports() {
        return doors.stream().map(ServerSocket::getLocalPort).toList();
    }

    public synchronized void cut() {
        cut = true;
        connections.forEach(connection -> connection.dead = true);
    }

    public synchronized void mend() {
        cut = false;
    }

    @Override
    public void close() {
        doors.forEach(door -> Unchecked.get(() -> {
            door.close();
            return null;
        }));
        threads.shutdownNow();
    }

    private ServerSocket open(int brokerPort) {
        ServerSocket door =
                Unchecked.get(() -> new ServerSocket(Program.freePort(), 0, InetAddress.getLoopbackAddress()));
        threads.submit(() -> {
            while (true) {
                Socket worker = door.accept();
                threads.submit(() -> relay(worker, brokerPort));
            }
        });
        return door;
    }

    private Void relay(Socket worker, int brokerPort) throws IOException {
        Connection connection = connect();
        try (worker;
                var broker = new Socket()) {
            if (!connection.dead) {
                broker.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), brokerPort));
                broker.setTcpNoDelay(true);
                worker.setTcpNoDelay(true);
                threads.submit(() -> {
                    try {
                        return pump(broker, worker, connection);
                    } finally {
                        if (!connection.dead) {
                            worker.close();
                        }
                    }
                });
            }
            return pump(worker, broker, connection);
        } finally {
            connections.remove(connection);
        }
    }

    private synchronized Connection connect() {
        var connection = new Connection();
        connection.dead = cut;
        connections.add(connection);
        return connection;
    }

    private static Void pump(Socket from, Socket to, Connection connection) throws IOException {
        byte[] chunk = new byte[16 << 10];
        InputStream in = from.getInputStream();
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            if (!connection.dead) {
                to.getOutputStream().write(chunk, 0, count);
            }
        }
        return null;
    }
}
