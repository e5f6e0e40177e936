package dev.slipway.node.driver;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicLong;

/** A web server on the node's loopback, for a workload to reach or not. */
public final class Listener implements AutoCloseable {

    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong received = new AtomicLong();

    public Listener() throws IOException {
        server.createContext("/", exchange -> {
            received.addAndGet(exchange.getRequestBody().transferTo(OutputStream.nullOutputStream()));
            requests.incrementAndGet();
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public long requests() {
        return requests.get();
    }

    /** The bytes of all requests' bodies. */
    public long received() {
        return received.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
