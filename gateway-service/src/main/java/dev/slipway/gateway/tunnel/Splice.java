package dev.slipway.gateway.tunnel;

import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.Tunnel;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Joins two legs of a tunnel, until either ends or the reason for it does. */
final class Splice {
    private static final long LOOK_MILLIS = 500;

    private Splice() {}

    /** Returns with both still open: false if one has ended, and true if it is no longer allowed. */
    static boolean untilForbidden(Pipe one, Pipe other, BooleanSupplier allowed) throws InterruptedException {
        var ended = new CountDownLatch(1);
        copy(one, other, ended);
        copy(other, one, ended);
        while (!ended.await(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
            if (!allowed.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    private static void copy(Pipe from, Pipe to, CountDownLatch ended) {
        Tunnel.inBackground(() -> {
            try {
                while (true) {
                    to.write(from.read());
                }
            } finally {
                ended.countDown();
            }
        });
    }
}
