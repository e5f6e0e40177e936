package dev.slipway.orchestrator.state;

import java.time.Instant;
import java.util.Optional;

/**
 * Timers are stored in the order in which they are due. Whoever one wakes checks for itself whether there is work.
 *
 * @param id the session's or the verdict's
 */
public record Timer(Instant due, Kind kind, String environment, String id) {

    /** Due time in milliseconds, kind, environment, ID. */
    public static final Table<Timer> TABLE = new Table<>("timer", Timer.class);

    public enum Kind {
        UNKNOWN,
        PASS,
        SESSION,
        VERDICT,
        PRUNE,
        CHECK
    }

    /** The first that is due at or after {@code from}. */
    public static Optional<Timer> next(Store store, Instant from) {
        return store.first(
                Timer.class, TABLE.key(from.toEpochMilli()).first(), TABLE.key().end());
    }

    public Key<Timer> key() {
        return TABLE.key(due.toEpochMilli(), kind, environment, id);
    }
}
