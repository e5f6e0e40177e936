package dev.slipway.node.machine;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.journal.Hosts;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The node's ports. One stays with its generation while nothing listens on it, as between restarts. Thread-safe. */
@Component
public final class Ports {

    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    private static final Logger log = LoggerFactory.getLogger(Ports.class);

    private final NodeSettings.PortRange range;
    private final OwnAddress own;
    private volatile InetAddress listenAddress;
    private final Map<Integer, GenerationId> owners = new HashMap<>();
    private @Nullable Map<Integer, List<InetAddress>> listeningAtStart;

    Ports(NodeSettings settings, OwnAddress own) throws IOException {
        range = settings.ports();
        this.own = own;
        String listenHost = settings.listenHost();
        listenAddress = listenHost == null ? own.toListenOn() : InetAddress.getByName(listenHost);
        if (listenHost == null) {
            own.whenMoved(this::follow);
        }
        if (!isFree(0)) {
            throw new IllegalArgumentException(
                    "expected slipway.node.listen-host to be an address of this machine and found "
                            + listenAddress.getHostAddress());
        }
    }

    /** Where what starts now is to listen, and is listed. */
    public Hosts hosts() {
        return new Hosts(listenAddress.getHostAddress(), own.host());
    }

    /**
     * The hosts of a generation that an earlier worker started. It is listed under the present {@code advertise-host}
     * only if that leads to where it listens.
     *
     * @param recorded null if 0.1.0 started it, which leaves the machine's sockets to tell
     */
    public Hosts hostsOfAdopted(@Nullable Hosts recorded, Collection<Integer> ports) {
        Hosts started = recorded != null ? recorded : observe(ports);
        boolean reached = started.getListen().equals(listenAddress.getHostAddress()) || isWildcard(started.getListen());
        return reached ? new Hosts(started.getListen(), own.host()) : started;
    }

    /** Whether the machine still has the address to listen on. */
    public boolean canListen(Hosts hosts) {
        return isFree(new InetSocketAddress(hosts.getListen(), 0));
    }

    /** Where the node itself reaches a port. */
    public static Endpoint endpoint(Hosts hosts, int port) {
        String host = hosts.getListen();
        return new Endpoint(isWildcard(host) ? InetAddress.getLoopbackAddress().getHostAddress() : host, port, false);
    }

    /** Where others reach these ports, as {@code host:port}. */
    public static Map<String, String> addresses(Hosts hosts, Map<String, Integer> ports) {
        Map<String, String> addresses = new TreeMap<>();
        ports.forEach((name, port) -> addresses.put(name, new Endpoint(hosts.getAdvertise(), port, false).address()));
        return addresses;
    }

    /**
     * Gives a generation that is about to start its ports, in place of those that it had.
     *
     * @param patience how long a port that is taken has to come free
     */
    public Map<String, Integer> claim(
            GenerationId id, Map<String, Port> wanted, Map<String, Integer> preferred, Duration patience)
            throws StepFailure, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            try {
                return claimNow(id, wanted, preferred);
            } catch (StepFailure taken) {
                if (System.nanoTime() - deadline >= 0) {
                    throw taken;
                }
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        }
    }

    private synchronized Map<String, Integer> claimNow(
            GenerationId id, Map<String, Port> wanted, Map<String, Integer> preferred) throws StepFailure {
        Map<String, Integer> chosen = new TreeMap<>();
        for (Map.Entry<String, Port> port : wanted.entrySet()) {
            Integer published = port.getValue().getPublished();
            if (published != null) {
                if (!isAvailable(published, port.getValue(), id)) {
                    throw new StepFailure(
                            ErrorCode.PORT_IN_USE,
                            "expected port %d to be free and found %s".formatted(published, obstacle(published, id)));
                }
                chosen.put(port.getKey(), published);
            }
        }
        wanted.forEach((name, port) -> {
            Integer former = preferred.get(name);
            if (!chosen.containsKey(name)
                    && former != null
                    && !chosen.containsValue(former)
                    && isAvailable(former, port, id)) {
                chosen.put(name, former);
            }
        });
        for (Map.Entry<String, Port> port : wanted.entrySet()) {
            if (!chosen.containsKey(port.getKey())) {
                chosen.put(port.getKey(), anyAvailable(port.getValue(), id, chosen));
            }
        }
        release(id);
        restore(id, chosen);
        return chosen;
    }

    /** For ports that were claimed before the worker restarted. */
    public synchronized void restore(GenerationId id, Map<String, Integer> ports) {
        ports.values().forEach(port -> owners.put(port, id));
    }

    public synchronized void release(GenerationId id) {
        owners.values().removeIf(id::equals);
    }

    /** From a random place in the range, so that two workers on one machine seldom pick the same. */
    private int anyAvailable(Port wanted, GenerationId id, Map<String, Integer> chosen) throws StepFailure {
        int size = range.to() - range.from() + 1;
        int first = ThreadLocalRandom.current().nextInt(size);
        for (int i = 0; i < size; i++) {
            int port = range.from() + (first + i) % size;
            if (!chosen.containsValue(port) && isAvailable(port, wanted, id)) {
                return port;
            }
        }
        throw new StepFailure(
                ErrorCode.PORT_IN_USE,
                "expected a free port from %d to %d and found none".formatted(range.from(), range.to()));
    }

    /** A number has one owner, whatever the protocol. */
    private boolean isAvailable(int port, Port wanted, GenerationId id) {
        return owners.getOrDefault(port, id).equals(id)
                && (wanted.getProtocol() == Protocol.UDP ? isFreeForUdp(port) : isFree(port));
    }

    private boolean isFreeForUdp(int port) {
        try (var unused = new DatagramSocket(port, listenAddress)) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Names a workload only to its own environment. */
    private String obstacle(int port, GenerationId asker) {
        GenerationId owner = owners.getOrDefault(port, asker);
        if (owner.equals(asker)) {
            return port < 1024 ? "it taken by another program, or kept for root" : "it taken by another program";
        }
        return owner.environment().equals(asker.environment())
                ? "it taken by replica " + owner.replica() + " of " + owner.workload()
                : "it taken by a workload of another environment";
    }

    private synchronized Hosts observe(Collection<Integer> ports) {
        if (listeningAtStart == null) {
            try {
                listeningAtStart = ListeningSockets.byPort();
            } catch (IOException e) {
                log.warn("Could not see where adopted instances listen: {}", e.toString());
                listeningAtStart = Map.of();
            }
        }
        List<InetAddress> found = new ArrayList<>();
        for (int port : ports) {
            found.addAll(listeningAtStart.getOrDefault(port, List.of()));
        }
        if (found.isEmpty()
                || found.contains(listenAddress)
                || found.stream().anyMatch(InetAddress::isAnyLocalAddress)) {
            return hosts();
        }
        return new Hosts(found.get(0).getHostAddress(), found.get(0).getHostAddress());
    }

    /** As {@link InetAddress#getHostAddress} writes one. */
    private static boolean isWildcard(String address) {
        return address.matches("[0.:]+");
    }

    private boolean isFree(int port) {
        return isFree(new InetSocketAddress(listenAddress, port));
    }

    private static boolean isFree(InetSocketAddress address) {
        try (var socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(address);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void follow() {
        try {
            listenAddress = own.toListenOn();
        } catch (IOException e) {
            log.warn("Workloads go on listening on {}: {}", listenAddress, e.toString());
        }
    }
}
