package dev.slipway.orchestrator.state;

import java.util.Optional;
import java.util.SortedMap;

/** One partition's state as a decision sees it: ordered keys, immutable values, and no way to change either. */
public interface Store {

    <T extends Record> Optional<T> get(Key<T> key);

    /** Also for a value that cannot be read. */
    boolean has(String key);

    /** The entries under a key. */
    <T extends Record> SortedMap<String, T> all(Key<T> parent);

    /** From {@code from} up to but without {@code to}. */
    <T extends Record> Optional<T> first(Class<T> type, String from, String to);

    /** The bytes that a value takes on a topic. Equal values give equal bytes. */
    byte[] encode(Record value);
}
