package dev.slipway.proxy.balance;

import dev.slipway.proxy.api.Orders;
import io.netty.channel.ConnectTimeoutException;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import java.net.NoRouteToHostException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One instance as this proxy finds it. It is probed only when it is new and while it is down, since some servers
 * count connections that say nothing against their caller.
 */
final class Backend {
    private static final long PROBE_PAUSE_MILLIS = 200;

    /** A machine that has gone closes no connection, so its requests are given up after this long. */
    private static final Duration SILENT_AT_MOST = Duration.ofSeconds(10);

    private final Vertx vertx;
    private final NetClient prober;
    private final Runnable onUp;
    private final Set<Lease> leases = new HashSet<>();
    private Orders.Target target;
    private boolean listed = true;
    private boolean down;
    private long heardAt;

    /** For smooth weighted round-robin. */
    long credit;

    Backend(Orders.Target target, Vertx vertx, NetClient prober, Runnable onUp) {
        this.target = target;
        this.vertx = vertx;
        this.prober = prober;
        this.onUp = onUp;
    }

    Orders.Target target() {
        return target;
    }

    SocketAddress address() {
        return SocketAddress.inetSocketAddress(target.port(), target.host());
    }

    boolean isDown() {
        return down;
    }

    boolean isListed() {
        return listed;
    }

    Set<Lease> leases() {
        return leases;
    }

    void list(Orders.Target next) {
        credit = next.weight() == target.weight() ? credit : 0;
        target = next;
        listed = true;
    }

    void unlist() {
        listed = false;
    }

    /** It takes requests meanwhile. */
    void greet() {
        prober.connect(address()).onSuccess(NetSocket::close).onFailure(cause -> markDown());
    }

    void markDown() {
        if (!down) {
            down = true;
            heardAt = System.nanoTime();
            probeSoon();
        }
    }

    private void probeSoon() {
        vertx.setTimer(PROBE_PAUSE_MILLIS, timer -> {
            if (listed || !leases.isEmpty()) {
                prober.connect(address()).onSuccess(this::answered).onFailure(this::failed);
            }
        });
    }

    private void answered(NetSocket socket) {
        socket.close();
        down = false;
        onUp.run();
    }

    private void failed(Throwable cause) {
        // One that refuses may well be finishing its requests.
        if (!(cause instanceof ConnectTimeoutException || cause instanceof NoRouteToHostException)) {
            heardAt = System.nanoTime();
        } else if (System.nanoTime() - heardAt > SILENT_AT_MOST.toNanos()) {
            List.copyOf(leases).forEach(Lease::abort);
        }
        probeSoon();
    }
}
