package dev.slipway.proxy.balance;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The instances behind one route, and the requests that wait for one. */
public final class Pool {
    private final Vertx vertx;
    private final NetClient prober;
    private final List<Backend> backends = new ArrayList<>();
    private final WaitingRoom room;
    private Orders.Route route;
    private Counter canary = new Counter();
    private Counter baseline = new Counter();

    public Pool(Orders.Route route, Vertx vertx, NetClient prober, WaitingRoom room) {
        this.room = room;
        this.route = route;
        this.vertx = vertx;
        this.prober = prober;
        follow(route);
    }

    public Orders.Route route() {
        return route;
    }

    public void follow(Orders.Route next) {
        if (!Objects.equals(next.trial(), route.trial())) {
            canary = new Counter();
            baseline = deploymentOf(next).equals(deploymentOf(route)) ? baseline : new Counter();
        }
        route = next;
        backends.forEach(Backend::unlist);
        for (Orders.Target target : next.targets()) {
            backends.stream()
                    .filter(known -> isSame(known.target(), target))
                    .findFirst()
                    .ifPresentOrElse(known -> known.list(target), () -> add(target));
        }
        backends.removeIf(backend -> !backend.isListed() && backend.leases().isEmpty());
        serveWaiting();
    }

    /** For a route that has been withdrawn. What is under way goes on. */
    public void close() {
        backends.forEach(Backend::unlist);
    }

    /**
     * Fails if no instance can take it in time.
     *
     * @param since when the request came, by {@link System#nanoTime}
     * @param failed an attempt whose instance is taken again only if there is no other
     */
    public Future<Lease> lease(long since, @Nullable Lease failed, BooleanSupplier callerLeft) {
        Backend chosen = choose(backend -> failed == null || !failed.isOf(backend));
        chosen = chosen != null || failed == null ? chosen : choose(backend -> true);
        long left = route.holdMillis() - (System.nanoTime() - since) / 1_000_000;
        if (chosen != null) {
            return Future.succeededFuture(leaseOf(chosen));
        }
        Promise<Lease> promise = Promise.promise();
        if (left <= 0 || !room.admit(this, promise, callerLeft)) {
            return Future.failedFuture("no instance");
        }
        long timer = vertx.setTimer(left, fired -> {
            room.leave(this, promise);
            promise.tryFail("no instance in time");
        });
        return promise.future().andThen(done -> vertx.cancelTimer(timer));
    }

    public List<Long> unreachable() {
        return generations(backend -> backend.isListed() && backend.isDown());
    }

    /** While new callers have nowhere to go, they are not kept waiting for the sake of a connection that has no end. */
    public List<Long> draining() {
        boolean othersServe = backends.stream().anyMatch(Backend::isListed);
        return generations(backend ->
                !backend.isListed() && backend.leases().stream().anyMatch(lease -> othersServe || !lease.isEndless()));
    }

    public ProxyState.@Nullable Trial trial() {
        return route.trial() == null ? null : new ProxyState.Trial(route.trial(), tallyOf(canary), tallyOf(baseline));
    }

    /** A request that hangs is slow from now on, and not only once it ends. */
    private ProxyState.Tally tallyOf(Counter counter) {
        Counter sum = counter.copy();
        backends.forEach(backend -> backend.leases().forEach(lease -> lease.addIfOverdue(counter, sum)));
        return sum.tally();
    }

    private static String deploymentOf(Orders.Route route) {
        return String.valueOf(route.trial()).split("/")[0];
    }

    private List<Long> generations(Predicate<Backend> which) {
        return backends.stream()
                .filter(which)
                .map(backend -> backend.target().generation())
                .toList();
    }

    private static boolean isSame(Orders.Target one, Orders.Target other) {
        return one.generation() == other.generation() && one.host().equals(other.host()) && one.port() == other.port();
    }

    private void add(Orders.Target target) {
        var backend = new Backend(target, vertx, prober, this::serveWaiting);
        backends.add(backend);
        backend.greet();
    }

    private void serveWaiting() {
        for (Promise<Lease> next : room.waitingFor(this)) {
            Backend chosen = choose(backend -> true);
            if (chosen == null) {
                return;
            }
            room.leave(this, next);
            next.complete(leaseOf(chosen));
        }
    }

    private Lease leaseOf(Backend backend) {
        return new Lease(
                backend, route.trial() == null ? null : backend.target().onTrial() ? canary : baseline);
    }

    private @Nullable Backend choose(Predicate<Backend> allowed) {
        Backend weighted = inTurn(allowed.and(backend -> backend.target().weight() > 0));
        return weighted != null ? weighted : inTurn(allowed);
    }

    /** Each gets exactly its share, and the turns of a light one are spread evenly. */
    private @Nullable Backend inTurn(Predicate<Backend> allowed) {
        Backend best = null;
        long total = 0;
        for (Backend backend : backends) {
            if (backend.isListed() && !backend.isDown() && allowed.test(backend)) {
                int weight = Math.max(1, backend.target().weight());
                backend.credit += weight;
                total += weight;
                best = best == null || backend.credit > best.credit ? backend : best;
            }
        }
        if (best != null) {
            best.credit -= total;
        }
        return best;
    }
}
