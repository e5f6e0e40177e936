package dev.slipway.orchestrator.store;

import dev.slipway.orchestrator.state.Table;
import java.time.Instant;

/**
 * The last record that a task has taken from one of its topics.
 *
 * @param time the latest at which a broker appended any of them
 */
public record Position(long offset, Instant time) {

    /** Topic. */
    public static final Table<Position> TABLE = new Table<>("position", Position.class);
}
