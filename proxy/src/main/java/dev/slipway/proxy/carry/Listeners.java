package dev.slipway.proxy.carry;

import dev.slipway.proxy.balance.Pool;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.net.KeyCertOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/** The ports that the proxy has open. One that cannot be opened is tried again with each {@link #keep}. */
public final class Listeners {
    private static final Duration SILENT_AT_MOST = Duration.ofMinutes(10);
    private static final Duration TIME_TO_FINISH = Duration.ofSeconds(30);

    public enum Kind {
        TCP,
        HTTP,
        NAMES,
        SECURE_NAMES
    }

    public record Door(String host, int port, Kind kind) {}

    private final Vertx vertx;
    private final Clients clients;
    private final IntFunction<Optional<Pool>> byPort;
    private final Names names;
    private final Map<Door, Future<Runnable>> doors = new HashMap<>();

    public Listeners(Vertx vertx, Clients clients, IntFunction<Optional<Pool>> byPort, Names names) {
        this.vertx = vertx;
        this.clients = clients;
        this.byPort = byPort;
        this.names = names;
    }

    /** Completes once each of these is open or has failed to. */
    public Future<Void> keep(Set<Door> wanted) {
        doors.entrySet().removeIf(door -> {
            boolean unwanted = !wanted.contains(door.getKey());
            if (unwanted) {
                door.getValue().onSuccess(Runnable::run);
            }
            return unwanted || door.getValue().failed();
        });
        wanted.forEach(door -> doors.computeIfAbsent(door, this::open));
        return Future.join(List.copyOf(doors.values())).otherwiseEmpty().mapEmpty();
    }

    public Optional<String> whyClosed(Door door) {
        return Optional.ofNullable(doors.get(door)).map(Future::cause).map(cause -> {
            String said = String.valueOf(cause.getMessage());
            return said.contains("denied")
                    ? "it kept for root; lower net.ipv4.ip_unprivileged_port_start on the node"
                    : said.contains("in use") ? "it taken by another program" : said;
        });
    }

    static boolean admits(Pool pool, String caller, String own) {
        return !pool.route().localOnly() || caller.equals(own) || caller.startsWith("127.");
    }

    private Future<Runnable> open(Door door) {
        return switch (door.kind) {
            case TCP ->
                TcpRelay.listen(
                        ((ContextInternal) vertx.getOrCreateContext()).nettyEventLoop(),
                        door.host,
                        door.port,
                        () -> byPort.apply(door.port));
            case HTTP ->
                serve(
                        door,
                        options(),
                        request -> byPort.apply(door.port)
                                .filter(pool -> admits(
                                        pool,
                                        request.remoteAddress().hostAddress(),
                                        request.localAddress().hostAddress()))
                                .ifPresentOrElse(
                                        pool -> Exchange.carry(request, pool, clients),
                                        () -> request.connection().close()));
            case NAMES -> serve(door, options(), names::serve);
            case SECURE_NAMES ->
                serve(
                        door,
                        options().setSsl(true).setUseAlpn(true).setKeyCertOptions(KeyCertOptions.wrap(names.keys())),
                        names::serve);
        };
    }

    private Future<Runnable> serve(Door door, HttpServerOptions options, Handler<HttpServerRequest> handler) {
        return vertx.createHttpServer(options)
                // Callers break off and send nonsense all day.
                .exceptionHandler(cause -> {})
                .connectionHandler(connection -> connection.exceptionHandler(cause -> {}))
                .requestHandler(handler)
                .listen(door.port, door.host)
                .map(server -> () -> server.shutdown(TIME_TO_FINISH));
    }

    private static HttpServerOptions options() {
        var options = new HttpServerOptions()
                .setHandle100ContinueAutomatically(true)
                .setMaxInitialLineLength(Clients.MOST_HEADER_BYTES)
                .setMaxHeaderSize(Clients.MOST_HEADER_BYTES)
                .setMaxChunkSize(64 << 10)
                .setIdleTimeout((int) SILENT_AT_MOST.toSeconds());
        options.getInitialSettings().setMaxHeaderListSize(Clients.MOST_HEADER_BYTES);
        return options;
    }
}
