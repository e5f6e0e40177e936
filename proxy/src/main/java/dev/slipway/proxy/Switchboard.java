package dev.slipway.proxy;

import static java.util.Objects.requireNonNull;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.proxy.balance.Pool;
import dev.slipway.proxy.balance.WaitingRoom;
import dev.slipway.proxy.carry.Clients;
import dev.slipway.proxy.carry.Listeners;
import dev.slipway.proxy.carry.Listeners.Door;
import dev.slipway.proxy.carry.Listeners.Kind;
import dev.slipway.proxy.carry.Names;
import dev.slipway.proxy.tls.Certificates;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts orders in force, and says how that has gone. Confined to the event loop. */
final class Switchboard {
    private final Vertx vertx;
    private final NetClient prober;
    private final Certificates certificates;
    private final Listeners listeners;
    private final Map<Orders.Name, Pool> pools = new HashMap<>();
    private final WaitingRoom room = new WaitingRoom();
    private Orders orders;
    private Claims claims = Claims.NONE;

    Switchboard(Vertx vertx, Certificates certificates, Orders orders) {
        this.vertx = vertx;
        this.certificates = certificates;
        this.orders = orders;
        prober = vertx.createNetClient(new NetClientOptions().setConnectTimeout(Clients.CONNECT_TIMEOUT_MILLIS));
        Clients clients = Clients.of(vertx);
        listeners = new Listeners(
                vertx,
                clients,
                port -> poolOf(claims.ports().get(port)),
                new Names(
                        host -> poolOf(claims.hosts().get(host)),
                        () -> this.orders.listening(),
                        certificates,
                        clients));
    }

    void follow(Orders next, Claims theirClaims) {
        orders = next;
        claims = theirClaims;
        pools.values().forEach(Pool::close);
        for (Orders.Route route : next.routes()) {
            pools.computeIfAbsent(route.name(), name -> new Pool(route, vertx, prober, room))
                    .follow(route);
        }
    }

    /** Opens what is not open yet, and completes with how things stand then. */
    Future<ProxyState> review() {
        Set<Door> doors = new HashSet<>();
        orders.routes().forEach(route -> doors.addAll(doorsOf(route)));
        return listeners.keep(doors).map(done -> state());
    }

    private Optional<Pool> poolOf(Orders.@Nullable Route route) {
        return Optional.ofNullable(route).map(found -> pools.get(found.name()));
    }

    private List<Door> doorsOf(Orders.Route route) {
        Orders.Listening at = orders.listening();
        List<Door> doors = new ArrayList<>();
        route.ports().stream()
                .filter(port -> has(route, port))
                .forEach(port -> doors.add(
                        new Door(at.host(), port, route.protocol() == Orders.Protocol.TCP ? Kind.TCP : Kind.HTTP)));
        if (!route.hosts().isEmpty() && !claims.hosts().isEmpty()) {
            doors.add(new Door(at.host(), at.httpPort(), Kind.NAMES));
            doors.add(new Door(at.host(), at.httpsPort(), Kind.SECURE_NAMES));
        }
        return doors;
    }

    private boolean has(Orders.Route route, int port) {
        return route.equals(claims.ports().get(port));
    }

    private ProxyState state() {
        Set<Orders.Name> ordered =
                orders.routes().stream().map(Orders.Route::name).collect(Collectors.toSet());
        pools.entrySet()
                .removeIf(pool -> !ordered.contains(pool.getKey())
                        && pool.getValue().draining().isEmpty());
        Map<String, List<Long>> draining = new TreeMap<>();
        pools.forEach((name, pool) -> pool.draining()
                .forEach(generation -> draining.computeIfAbsent(name.environment(), none -> new ArrayList<>())
                        .add(generation)));
        return new ProxyState(
                orders.id(), orders.routes().stream().map(this::stateOf).toList(), draining);
    }

    private ProxyState.RouteState stateOf(Orders.Route route) {
        Map<Integer, String> closed = new TreeMap<>();
        route.ports().stream()
                .filter(port -> !has(route, port))
                .forEach(port -> closed.put(port, "it taken by another route"));
        doorsOf(route).forEach(door -> listeners.whyClosed(door).ifPresent(why -> closed.put(door.port(), why)));
        List<ProxyState.HostState> hosts = new ArrayList<>();
        for (String host : route.hosts()) {
            if (route.equals(claims.hosts().get(host))) {
                hosts.add(certificates.stateOf(host));
            } else {
                closed.put(
                        orders.listening().httpPort(),
                        (claims.hosts().isEmpty() ? "it" : host + " there") + " taken by another environment");
            }
        }
        Pool pool = requireNonNull(pools.get(route.name()));
        return new ProxyState.RouteState(route.name(), closed, hosts, pool.unreachable(), pool.trial());
    }
}
