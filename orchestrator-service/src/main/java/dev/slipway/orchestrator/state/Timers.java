package dev.slipway.orchestrator.state;

import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.store.TimerKind;
import java.time.Instant;
import java.util.Optional;

/** Timers, stored in the order in which they are due. Whoever one wakes checks for itself whether there is work. */
public final class Timers {

    private Timers() {}

    public static void set(Ledger ledger, Instant due, TimerKind kind, String environment, String id) {
        var timer = new StoredTimer(due, kind, environment, id);
        ledger.put(key(timer), timer);
    }

    public static void clear(Ledger ledger, StoredTimer timer) {
        ledger.delete(key(timer));
    }

    /** The first timer that is due at or after {@code from}. */
    public static Optional<StoredTimer> next(StoredState state, Instant from) {
        return state
                .range(
                        Tables.TIMERS.key(from.toEpochMilli()).first(),
                        Tables.TIMERS.key().end(),
                        1)
                .values()
                .stream()
                .findFirst()
                .map(bytes -> state.decode(StoredTimer.class, bytes));
    }

    /** When the timer that this write sets is due, if it sets one. */
    public static Optional<Instant> setBy(Write write) {
        String prefix = Tables.TIMERS.key().first();
        if (write.value() == null || !write.key().startsWith(prefix)) {
            return Optional.empty();
        }
        String millis = write.key().substring(prefix.length(), write.key().indexOf('/', prefix.length()));
        return Optional.of(Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    private static StoreKey<StoredTimer> key(StoredTimer timer) {
        return Tables.TIMERS.key(timer.getDue().toEpochMilli(), timer.getKind(), timer.getEnvironment(), timer.getId());
    }
}
