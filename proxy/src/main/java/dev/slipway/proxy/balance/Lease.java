package dev.slipway.proxy.balance;

import dev.slipway.proxy.api.Orders;
import io.vertx.core.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** One request's or connection's use of an instance, which is not stopped until that has been released. */
public final class Lease {
    /** A caller who leaves sooner has changed its mind. One who leaves later has given up. */
    private static final long PATIENCE_NANOS = 1_000_000_000;

    private final Backend backend;
    private @Nullable Counter counter;
    private long began = System.nanoTime();
    private Runnable abort = () -> {};
    private boolean endless;

    Lease(Backend backend, @Nullable Counter counter) {
        this.backend = backend;
        this.counter = counter;
        backend.leases().add(this);
    }

    public SocketAddress address() {
        return backend.address();
    }

    /** Null if it is that of its route. */
    public Orders.@Nullable Protocol protocol() {
        return backend.target().protocol();
    }

    /** How to end it if the instance's machine has gone. */
    public void onAbort(Runnable abort) {
        this.abort = abort;
    }

    /** For a connection or a stream that may well never end by itself. */
    public void markEndless() {
        endless = true;
    }

    boolean isEndless() {
        return endless;
    }

    /** Nothing has been sent, so another instance can be tried. */
    public void couldNotConnect() {
        backend.markDown();
        release();
    }

    /** The time that the caller has taken to send its request is not the instance's. */
    public void requestSent() {
        began = System.nanoTime();
    }

    /** When the answer begins or it is clear that there is none. Only the first time counts. */
    public void count(boolean error) {
        if (counter != null) {
            counter.add(System.nanoTime() - began, error);
            counter = null;
        }
    }

    public void countAsAbandoned() {
        count(isOverdue());
    }

    void addIfOverdue(Counter own, Counter sum) {
        if (counter == own && isOverdue()) {
            sum.add(System.nanoTime() - began, false);
        }
    }

    private boolean isOverdue() {
        return System.nanoTime() - began > PATIENCE_NANOS;
    }

    /** More than once does no harm. */
    public void release() {
        backend.leases().remove(this);
    }

    void abort() {
        abort.run();
    }

    boolean isOf(Backend other) {
        return backend == other;
    }
}
