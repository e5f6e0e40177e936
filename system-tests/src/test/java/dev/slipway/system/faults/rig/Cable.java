package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * A worker's only way to the brokers, or to the gateways. A cut is silent, as on a real network: nothing passes and nobody is told. The
 * connections that it caught stay dead, as they do behind a router that has forgotten them.
 */
public final class Cable implements AutoCloseable {

    private static final String END_OF_WELCOME = "\"certificate\":null},\"refusal\":null}";

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServerSocket> doors;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private boolean cut;
    private Trap trap;

    private record Trap(int bytes, CompletableFuture<Integer> sprung) {}

    private static final class Connection {
        final Socket worker;
        volatile boolean dead;

        Connection(Socket worker) {
            this.worker = worker;
        }

        void reset() {
            Unchecked.get(() -> {
                worker.close();
                return null;
            });
        }
    }

    Cable(List<Integer> brokerPorts) {
        this(brokerPorts.stream().map(List::of));
    }

    private Cable(Stream<List<Integer>> servers) {
        doors = servers.map(this::open).toList();
    }

    /** One door, as a load balancer has: each connection goes to the next gateway that takes it. */
    static Cable toAnyOf(List<Integer> gatewayPorts) {
        return new Cable(Stream.of(gatewayPorts));
    }

    /**
     * Ends the node's link, and lets the next one get only so many bytes beyond its welcome, which is the beginning of its
     * assignments. Completes with the port of the gateway that is then in the middle of sending them.
     */
    public synchronized CompletableFuture<Integer> stallTheNextSetAfter(int bytes) {
        trap = new Trap(bytes, new CompletableFuture<>());
        connections.forEach(Connection::reset);
        return trap.sprung();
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

    private ServerSocket open(List<Integer> servers) {
        List<Integer> inTurn = new ArrayList<>(servers);
        ServerSocket door =
                Unchecked.get(() -> new ServerSocket(Program.freePort(), 0, InetAddress.getLoopbackAddress()));
        threads.submit(() -> {
            while (true) {
                Socket worker = door.accept();
                Collections.rotate(inTurn, 1);
                List<Integer> ports = List.copyOf(inTurn);
                threads.submit(() -> relay(worker, ports));
            }
        });
        return door;
    }

    private Void relay(Socket worker, List<Integer> ports) throws IOException {
        Connection connection = connect(worker);
        try (worker;
                Socket broker = connection.dead ? new Socket() : firstThatListens(ports)) {
            if (!connection.dead) {

                broker.setTcpNoDelay(true);
                worker.setTcpNoDelay(true);
                threads.submit(() -> {
                    try {
                        return pumpAnswers(broker, connection);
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

    private static Socket firstThatListens(List<Integer> ports) throws IOException {
        try {
            return new Socket(InetAddress.getLoopbackAddress(), ports.get(0));
        } catch (ConnectException e) {
            if (ports.size() == 1) {
                throw e;
            }
            return firstThatListens(ports.subList(1, ports.size()));
        }
    }

    private Void pumpAnswers(Socket server, Connection connection) throws IOException {
        byte[] chunk = new byte[16 << 10];
        InputStream in = server.getInputStream();
        Trap armed = null;
        long left = Long.MAX_VALUE;
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            int welcomeEnds = armed == null
                    ? new String(chunk, 0, count, StandardCharsets.ISO_8859_1).indexOf(END_OF_WELCOME)
                    : -1;
            if (welcomeEnds >= 0) {
                armed = takeTrap();
                left = armed == null ? left : welcomeEnds + END_OF_WELCOME.length() + armed.bytes();
            }
            int passed = (int) Math.min(count, left);
            left -= passed;
            if (!connection.dead) {
                connection.worker.getOutputStream().write(chunk, 0, passed);
            }
            if (left == 0) {
                armed.sprung().complete(server.getPort());
            }
        }
        return null;
    }

    private synchronized Trap takeTrap() {
        Trap taken = trap;
        trap = null;
        return taken;
    }

    private synchronized Connection connect(Socket worker) {
        var connection = new Connection(worker);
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
