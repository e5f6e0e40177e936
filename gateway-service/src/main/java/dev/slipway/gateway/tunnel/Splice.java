package dev.slipway.gateway.tunnel;

import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.Tunnel;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins two legs of a tunnel, until either ends or the reason for it does. It closes neither. */
final class Splice {
    private static final long LOOK_MILLIS = 500;

    private final Pipe first;
    private final CompletableFuture<Pipe> ended = new CompletableFuture<>();
    private volatile @Nullable Pipe second;

    /** Until there is a second leg, the first is read only to see it end. */
    Splice(Pipe first) {
        this.first = first;
        copy(first, () -> second);
    }

    /** Empty if the first leg has ended meanwhile. */
    Optional<Pipe> await(CompletableFuture<Pipe> other, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        CompletableFuture.anyOf(other, ended).get(nanos, TimeUnit.NANOSECONDS);
        return ended.isDone() ? Optional.empty() : Optional.of(other.get());
    }

    /** Returns false once a leg has ended, and true once it is no longer allowed. */
    boolean joinUntilForbidden(Pipe other, BooleanSupplier allowed) throws InterruptedException {
        second = other;
        copy(other, () -> first);
        var over = new CountDownLatch(1);
        var unused = ended.thenRun(over::countDown);
        while (!over.await(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
            if (!allowed.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    private void copy(Pipe from, Supplier<@Nullable Pipe> to) {
        Tunnel.inBackground(() -> {
            try {
                while (true) {
                    byte[] message = from.read();
                    Pipe target = to.get();
                    if (target != null) {
                        target.write(message);
                    }
                }
            } finally {
                ended.complete(from);
            }
        });
    }
}
