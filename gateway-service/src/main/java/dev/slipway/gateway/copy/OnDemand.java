package dev.slipway.gateway.copy;

import static java.util.Objects.requireNonNullElseGet;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A copy that is begun when it is first needed. Thread-safe. */
public final class OnDemand implements AutoCloseable {
    private final Supplier<LocalCopy> opener;
    private volatile @Nullable LocalCopy opened;
    private boolean closed;

    public OnDemand(Supplier<LocalCopy> opener) {
        this.opener = opener;
    }

    public LocalCopy get() {
        LocalCopy copy = opened;
        return copy != null ? copy : open();
    }

    @Override
    public synchronized void close() {
        closed = true;
        LocalCopy copy = opened;
        if (copy != null) {
            copy.close();
        }
    }

    private synchronized LocalCopy open() {
        if (closed) {
            throw new IllegalStateException("The gateway is stopping");
        }
        LocalCopy copy = requireNonNullElseGet(opened, opener);
        opened = copy;
        return copy;
    }
}
