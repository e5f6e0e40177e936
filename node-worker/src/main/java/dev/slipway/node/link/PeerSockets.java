package dev.slipway.node.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Sockets on which both ends show a key. Each costs a thread, and strangers can reach the port, so there are only so many. */
final class PeerSockets extends ServerSocketFactory {

    private static final int MOST_CONNECTIONS = 256;

    private final SSLContext tls;

    PeerSockets(SSLContext tls) {
        this.tls = tls;
    }

    @Override
    public ServerSocket createServerSocket() throws IOException {
        return new Door();
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
        return createServerSocket(port, 0);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog) throws IOException {
        return createServerSocket(port, backlog, null);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress address) throws IOException {
        var door = new Door();
        try {
            door.bind(new InetSocketAddress(address, port), backlog);
            return door;
        } catch (IOException e) {
            door.close();
            throw e;
        }
    }

    /** The handshake is left to the connection's own thread. */
    private final class Door extends ServerSocket {

        private final List<Socket> open = new ArrayList<>();

        Door() throws IOException {}

        @Override
        public Socket accept() throws IOException {
            while (true) {
                Socket plain = super.accept();
                open.removeIf(Socket::isClosed);
                if (open.size() < MOST_CONNECTIONS) {
                    open.add(plain);
                    var socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, null, true);
                    socket.setEnabledProtocols(new String[] {"TLSv1.3"});
                    socket.setNeedClientAuth(true);
                    return socket;
                }
                plain.close();
            }
        }
    }
}
