package dev.slipway.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The address that everything here listens on, and its free ports. */
public final class Loopback {

    public static final String HOST = "127.0.0.1";

    /**
     * Below the ports that systems give to outgoing connections, so that a port which is remembered is not taken by one
     * of those while its server is down.
     */
    private static final int FIRST_PORT = 10_000;

    private static final int END_PORT = 20_000;
    private static final int ATTEMPTS = 1_000;

    /** Each keeps the UDP port of the same number, which is in no TCP server's way and which all processes can see. */
    private static final Set<DatagramSocket> claims = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** A port that is free now. For as long as this JVM runs, no call in any process gives it again. */
    public static int freePort() {
        return freePort(FIRST_PORT, END_PORT);
    }

    public static int freePort(int first, int end) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(first, end);
            if (claim(port) && isFree(port)) {
                return port;
            }
        }
        throw new UncheckedIOException(new IOException("Found no free port between %d and %d".formatted(first, end)));
    }

    private static boolean claim(int port) {
        try {
            return claims.add(new DatagramSocket(address(port)));
        } catch (SocketException taken) {
            return false;
        }
    }

    @SuppressWarnings("AddressSelection") // HOST is an address, not a name with several.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    public static boolean isFree(int port) {
        try (var socket = new ServerSocket()) {
            socket.bind(address(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
