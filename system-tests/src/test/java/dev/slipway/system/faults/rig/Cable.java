package dev.slipway.system.faults.rig;

import dev.slipway.schemas.link.DownKind;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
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

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServerSocket> doors;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private boolean cut;
    private Trap trap;

    /**
     * A set of assignments of which the node has had the beginning, and will not have the end.
     *
     * @param port of the gateway that sends it
     * @param passed how many of its assignments the node has had whole
     */
    public record Stall(int port, int passed, int assignments) {}

    private record Trap(double share, CompletableFuture<Stall> sprung) {}

    private static final class Connection {
        final Socket worker;
        volatile boolean dead;

        Connection(Socket worker) {
            this.worker = worker;
        }

        void pass(byte[] answer) throws IOException {
            if (!dead) {
                worker.getOutputStream().write(answer);
            }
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
     * Ends the node's link, and stalls the next set of assignments halfway through one of them.
     *
     * @param share of the assignments that pass before that one, from 0 to below 1
     */
    public synchronized CompletableFuture<Stall> stallTheNextSet(double share) {
        trap = new Trap(share, new CompletableFuture<>());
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
        if (isArmed()) {
            var answers = new LinkReader(server.getInputStream());
            String head = answers.head();
            connection.pass(head.getBytes(StandardCharsets.ISO_8859_1));
            if (head.startsWith("HTTP/1.1 101")) {
                passUntilStalled(answers, server.getPort(), connection);
                // The node must see the link end only when the gateway does.
                server.getInputStream().transferTo(OutputStream.nullOutputStream());
                return null;
            }
        }
        return pump(server, connection.worker, connection);
    }

    private void passUntilStalled(LinkReader link, int port, Connection connection) throws IOException {
        while (true) {
            LinkReader.Frame frame = link.next();
            connection.pass(frame.bytes());
            if (frame.kind() == DownKind.SET_BEGINS && !connection.dead && isArmed()) {
                List<byte[]> assignments = link.restOfSet();
                Trap taken = connection.dead ? null : takeTrap();
                if (taken == null) {
                    throw new IOException("the link was cut or replaced during its set");
                }
                int whole = (int) (taken.share() * assignments.size());
                try {
                    for (int at = 0; at <= whole && at < assignments.size(); at++) {
                        byte[] bytes = assignments.get(at);
                        connection.pass(at < whole ? bytes : Arrays.copyOf(bytes, bytes.length / 2));
                    }
                } finally {
                    // Another fault may kill the worker just now.
                    taken.sprung().complete(new Stall(port, whole, assignments.size()));
                }
                return;
            }
        }
    }

    private synchronized boolean isArmed() {
        return trap != null;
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
