package dev.slipway.proxy.balance;

import io.vertx.core.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** One request's or connection's use of an instance, which is not stopped until that has been released. */
public final class Lease {
    private final Backend backend;
    private final @Nullable Counter counter;
    private long began = System.nanoTime();
    private Runnable abort = () -> {};

    Lease(Backend backend, @Nullable Counter counter) {
        this.backend = backend;
        this.counter = counter;
        backend.leases().add(this);
    }

    public SocketAddress address() {
        return backend.address();
    }

    /** How to end it if the instance's machine has gone. */
    public void onAbort(Runnable abort) {
        this.abort = abort;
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

    /** At most once, when the answer begins or it is clear that there is none. */
    public void count(boolean error) {
        if (counter != null) {
            counter.add(System.nanoTime() - began, error);
        }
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
