package dev.slipway.node.transfer;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.hc.core5.http.HttpRequestMapper;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;

/** Listens for other nodes. It takes the same port after a restart, because assignments hold its address. */
final class PeerServer implements AutoCloseable {

    /** The same path as on the gateway. The digest follows. */
    static final String BLOBS = "/v1/blobs/sha256:";

    private final HttpServer server;
    private final Membership.PeerDoor door;

    PeerServer(
            TransferSettings settings,
            Path cacheFolder,
            Membership.PeerDoor door,
            HttpRequestMapper<HttpRequestHandler> requests)
            throws IOException {
        this.door = door;
        String bindHost = Objects.requireNonNullElse(settings.peerBindHost(), door.bindHost());
        try {
            InetAddress address = InetAddress.getByName(bindHost);
            this.server = settings.peerPort() == 0
                    ? listenAsBefore(address, cacheFolder.resolve("peer-port"), requests)
                    : listen(address, settings.peerPort(), requests);
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen for peers on " + bindHost + " (" + e.getMessage()
                            + "); set peer-bind-host, peer-port or serve-peers under slipway.node.transfer",
                    e);
        }
    }

    String url() {
        return door.url(server.getLocalPort());
    }

    @Override
    public void close() {
        server.close(CloseMode.IMMEDIATE);
    }

    private HttpServer listenAsBefore(
            InetAddress address, Path portFile, HttpRequestMapper<HttpRequestHandler> requests) throws IOException {
        HttpServer server;
        try {
            server = listen(
                    address,
                    Files.exists(portFile)
                            ? Integer.parseInt(Files.readString(portFile).strip())
                            : 0,
                    requests);
        } catch (BindException | IllegalArgumentException takenOrUnreadable) {
            server = listen(address, 0, requests);
        }
        Files.writeString(portFile, server.getLocalPort() + "\n");
        return server;
    }

    private HttpServer listen(InetAddress address, int port, HttpRequestMapper<HttpRequestHandler> requests)
            throws IOException {
        HttpServer server = ServerBootstrap.bootstrap()
                .setServerSocketFactory(door.sockets())
                .setLocalAddress(address)
                .setListenerPort(port)
                .setCanonicalHostName("peer")
                .setRequestRouter(requests)
                .setHttp1Config(Http1Config.custom()
                        .setMaxHeaderCount(50)
                        .setMaxLineLength(8192)
                        .build())
                .setSocketConfig(SocketConfig.custom()
                        .setSoReuseAddress(true)
                        .setSoKeepAlive(true)
                        .setTcpNoDelay(true)
                        .setBacklogSize(256)
                        .setSoTimeout(Timeout.ofSeconds(30))
                        .build())
                .create();
        server.start();
        return server;
    }
}
