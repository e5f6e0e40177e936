package dev.slipway.gateway.copy;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes that reach the store together or not at all. Reads see the changes made so far. */
public final class Batch {

    private static final Table<String> EXPIRIES = Table.ofText("expiry");
    private static final int MAX_EXPIRIES_AT_ONCE = 10_000;

    private final Store store;
    private final Map<String, Optional<byte[]>> changes = new HashMap<>();
    private final Set<Subject> changed = new HashSet<>();

    Batch(Store store) {
        this.store = store;
    }

    public <T> Optional<T> get(Table<T> table, String key) {
        Optional<byte[]> change = changes.get(table.prefix() + key);
        return change == null ? store.get(table, key) : change.map(table.decoder());
    }

    /** A null value deletes the row. */
    public <T> void put(Table<T> table, String key, @Nullable T value) {
        changes.put(table.prefix() + key, Optional.ofNullable(value).map(table.encoder()));
    }

    public void delete(Table<?> table, String key) {
        changes.put(table.prefix() + key, Optional.empty());
    }

    /** Has the row deleted soon after that time. */
    public void expire(Table<?> table, String key, Instant time) {
        String row = table.prefix() + key;
        put(EXPIRIES.under(Table.ascending(time.toEpochMilli())), row, row);
    }

    /** Wakes the subject's watchers once the changes can be read. */
    public void wake(Subject subject) {
        changed.add(subject);
    }

    void deleteExpired(Instant now) {
        String due = Table.ascending(now.toEpochMilli());
        store.scan(EXPIRIES, "", row -> {
            if (row.key().compareTo(due) > 0) {
                return false;
            }
            changes.put(row.value(), Optional.empty());
            delete(EXPIRIES, row.key());
            return changes.size() < MAX_EXPIRIES_AT_ONCE;
        });
    }

    void commit(Watchers watchers) {
        if (!changes.isEmpty()) {
            store.write(changes);
        }
        changed.forEach(watchers::wake);
    }
}
