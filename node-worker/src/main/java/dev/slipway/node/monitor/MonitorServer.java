package dev.slipway.node.monitor;

import dev.slipway.node.reconcile.WorkerHealth;
import dev.slipway.telemetry.Meters;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Set;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;

/** Answers scrapes and probes at the same paths as the other services, without a token and without a servlet container. */
final class MonitorServer implements AutoCloseable {

    private final Meters meters;
    private final WorkerHealth health;
    private final HttpServer server;

    MonitorServer(String host, int port, Meters meters, WorkerHealth health) throws IOException {
        this.meters = meters;
        this.health = health;
        try {
            server = ServerBootstrap.bootstrap()
                    .setLocalAddress(InetAddress.getByName(host))
                    .setListenerPort(port)
                    .setCanonicalHostName("node")
                    .setRequestRouter((request, context) -> this::answer)
                    .setHttp1Config(Http1Config.custom()
                            .setMaxHeaderCount(50)
                            .setMaxLineLength(8192)
                            .build())
                    // A connection holds a thread, so none is kept open between scrapes.
                    .setConnectionReuseStrategy((request, response, context) -> false)
                    .setSocketConfig(SocketConfig.custom()
                            .setSoReuseAddress(true)
                            .setSoTimeout(Timeout.ofSeconds(10))
                            .build())
                    .create();
            server.start();
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen for scrapes on " + host + ":" + port + " (" + e.getMessage()
                            + "); change host or port under slipway.node.monitor",
                    e);
        }
    }

    @Override
    public void close() {
        server.close(CloseMode.IMMEDIATE);
    }

    private void answer(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context) {
        response.setHeader(HttpHeaders.CONNECTION, "close");
        if (!Set.of("GET", "HEAD").contains(request.getMethod())) {
            response.setCode(HttpStatus.SC_METHOD_NOT_ALLOWED);
            response.setHeader(HttpHeaders.ALLOW, "GET, HEAD");
            return;
        }
        switch (request.getPath().split("\\?", 2)[0]) {
            case Meters.PATH ->
                response.setEntity(new StringEntity(meters.scrape(), ContentType.parse(Meters.CONTENT_TYPE)));
            case "/actuator/health/liveness" -> probe(health.isAlive(), response);
            case "/actuator/health/readiness" -> probe(health.isReady(), response);
            default -> response.setCode(HttpStatus.SC_NOT_FOUND);
        }
    }

    private static void probe(boolean good, ClassicHttpResponse response) {
        response.setCode(good ? HttpStatus.SC_OK : HttpStatus.SC_SERVICE_UNAVAILABLE);
        response.setEntity(
                new StringEntity("{\"status\":\"%s\"}".formatted(good ? "UP" : "DOWN"), ContentType.APPLICATION_JSON));
    }
}
