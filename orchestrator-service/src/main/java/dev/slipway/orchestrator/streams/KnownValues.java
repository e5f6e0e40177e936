package dev.slipway.orchestrator.streams;

import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a task has lately read from its store or written to it, decoded. When that has grown too large, it all goes. */
final class KnownValues {

    /** As they are stored. Decoded, they take several times as much. */
    static final int MOST_BYTES = 1 << 20;

    /** @param value null for a key that the store does not have */
    record Entry(@Nullable Record value, int bytes) {}

    private final NavigableMap<String, Entry> entries = new TreeMap<>();

    /** The first key of each range of which all entries are here. */
    private final Set<String> wholeRanges = new HashSet<>();

    private long bytes;

    Optional<Entry> get(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    <T extends Record> Optional<SortedMap<String, T>> range(Class<T> type, String from, String to) {
        if (!wholeRanges.contains(from)) {
            return Optional.empty();
        }
        SortedMap<String, T> found = new TreeMap<>();
        entries.subMap(from, to).forEach((key, entry) -> {
            if (entry.value() != null) {
                found.put(key, type.cast(entry.value()));
            }
        });
        return Optional.of(found);
    }

    void put(String key, Entry entry) {
        add(key, entry);
        trim();
    }

    void remove(String key) {
        Entry former = entries.remove(key);
        if (former != null) {
            bytes -= key.length() + former.bytes();
        }
    }

    /** @param all everything under the key that {@code from} is the first of */
    void putRange(String from, SortedMap<String, Entry> all) {
        all.forEach(this::add);
        if (wholeRanges.add(from)) {
            bytes += from.length();
        }
        trim();
    }

    private void add(String key, Entry entry) {
        Entry former = entries.put(key, entry);
        bytes += entry.bytes() + (former == null ? key.length() : -former.bytes());
    }

    private void trim() {
        if (bytes > MOST_BYTES) {
            entries.clear();
            wholeRanges.clear();
            bytes = 0;
        }
    }
}
