package dev.slipway.system.harness;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An artifact server on loopback, whose files can be as slow and unreliable as a far one's. */
public final class Hub implements AutoCloseable {

    private final UUID id = UUID.randomUUID();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server =
            Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

    public Hub() {
        server.setExecutor(threads);
        server.start();
    }

    UUID id() {
        return id;
    }

    public HubFile serve(byte[] content) {
        return serve("app.zip", content);
    }

    public HubFile serve(String name, byte[] content) {
        return serveAt("/" + UUID.randomUUID() + "/" + name, content);
    }

    public HubFile serveAt(String path, byte[] content) {
        var file = new HubFile(url(path), content);
        server.createContext(path, file::answer);
        return file;
    }

    /** Any path that was not given out is a 404. */
    public String url(String path) {
        return "http://" + server.getAddress().getAddress().getHostAddress() + ":"
                + server.getAddress().getPort() + path;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
