package dev.slipway.system.faults;

import dev.slipway.system.harness.Unchecked;
import java.time.Duration;

/** Here time is part of the experiment: how long a fault lasts, and how long a user thinks. */
final class Naps {

    private Naps() {}

    static void take(Duration length) {
        Unchecked.get(() -> {
            Thread.sleep(length.toMillis());
            return null;
        });
    }
}
