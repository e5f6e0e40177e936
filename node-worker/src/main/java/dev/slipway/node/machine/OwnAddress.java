package dev.slipway.node.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** The host under which this node lists its instances. One that it has found by itself can change. Thread-safe. */
public final class OwnAddress {

    private final boolean found;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile String host;

    private OwnAddress(String host, boolean found) {
        this.host = host;
        this.found = found;
    }

    public static OwnAddress given(String host) {
        return new OwnAddress(host, false);
    }

    public static OwnAddress lastFound(String address) {
        return new OwnAddress(address, true);
    }

    /** This machine's address on the way to that host. No packet is sent. */
    public static String towards(String other) throws IOException {
        try (var route = DatagramChannel.open()) {
            route.connect(new InetSocketAddress(InetAddress.getByName(other), 1));
            return ((InetSocketAddress) route.getLocalAddress())
                    .getAddress()
                    .getHostAddress()
                    .replaceFirst("%.*", "");
        }
    }

    /** The same for workers that share a loopback, and for no others. */
    public static String machine() {
        try {
            String boot = Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id"))
                    .get(0);
            Path network = Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
            return UUID.nameUUIDFromBytes((boot + network).getBytes(UTF_8)).toString();
        } catch (IOException notLinux) {
            return UUID.randomUUID().toString();
        }
    }

    public String host() {
        return host;
    }

    public boolean isFound() {
        return found;
    }

    /** Where to listen so as to be reached at {@link #host}, and for an address that was found, also at the next. */
    public InetAddress toListenOn() throws IOException {
        InetAddress address = InetAddress.getByName(host);
        // Behind NAT, a given address is none of the machine's own.
        boolean lasting = address.isLoopbackAddress() || (!found && NetworkInterface.getByInetAddress(address) != null);
        return lasting ? address : InetAddress.getByAddress(new byte[found ? address.getAddress().length : 4]);
    }

    /** Has no effect on a host that was given. */
    public void movedTo(String address) {
        if (found && !address.equals(host)) {
            host = address;
            listeners.forEach(Runnable::run);
        }
    }

    public void whenMoved(Runnable listener) {
        listeners.add(listener);
    }
}
