package dev.slipway.orchestrator.state;

import dev.slipway.orchestrator.state.Table.StoreKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * One decision's private copy of the state. A record is decoded once, so everyone who asks for it in this decision
 * shares one object. Nothing reaches the store until the caller applies {@link #writes}, so a decision that throws
 * leaves no trace.
 */
public final class Ledger {

    private final StoredState state;
    private final NavigableMap<String, Entry> entries = new TreeMap<>();

    public Ledger(StoredState state) {
        this.state = state;
    }

    /** A record to look at. */
    public <T extends SpecificRecord> Optional<T> read(StoreKey<T> key) {
        return Optional.ofNullable(key.type().cast(entry(key).value));
    }

    /** A record whose changes are saved. */
    public <T extends SpecificRecord> Optional<T> edit(StoreKey<T> key) {
        entry(key).saved = true;
        return read(key);
    }

    /** The records under a key, in key order, to look at. */
    public <T extends SpecificRecord> List<T> readAll(StoreKey<T> parent) {
        return under(parent, false);
    }

    /** The records under a key, in key order. Their changes are saved. */
    public <T extends SpecificRecord> List<T> editAll(StoreKey<T> parent) {
        return under(parent, true);
    }

    /** Later changes to the value are saved too. */
    public <T extends SpecificRecord> T put(StoreKey<T> key, T value) {
        replace(key, value);
        return value;
    }

    public void delete(StoreKey<?> key) {
        replace(key, null);
    }

    /** What differs from the store. */
    public List<Write> writes() {
        List<Write> writes = new ArrayList<>();
        entries.forEach((key, entry) -> {
            if (entry.saved) {
                byte[] bytes = entry.value == null ? null : state.encode(entry.value);
                if (!Arrays.equals(bytes, entry.stored)) {
                    writes.add(new Write(key, bytes));
                }
            }
        });
        return writes;
    }

    private void replace(StoreKey<?> key, @Nullable SpecificRecord value) {
        Entry entry = entries.computeIfAbsent(key.text(), text -> new Entry(state.get(text), null));
        entry.value = value;
        entry.saved = true;
    }

    private <T extends SpecificRecord> List<T> under(StoreKey<T> parent, boolean save) {
        state.range(parent.first(), parent.end(), Integer.MAX_VALUE)
                .forEach((key, bytes) -> entries.computeIfAbsent(key, absent -> decoded(parent, bytes)));
        List<T> found = new ArrayList<>();
        for (Entry entry : entries.subMap(parent.first(), parent.end()).values()) {
            if (entry.value != null) {
                entry.saved |= save;
                found.add(Objects.requireNonNull(parent.type().cast(entry.value)));
            }
        }
        return found;
    }

    private Entry entry(StoreKey<?> key) {
        return entries.computeIfAbsent(key.text(), text -> decoded(key, state.get(text)));
    }

    private Entry decoded(StoreKey<?> key, byte @Nullable [] bytes) {
        return new Entry(bytes, bytes == null ? null : state.decode(key.type(), bytes));
    }

    private static final class Entry {
        final byte @Nullable [] stored;

        @Nullable
        SpecificRecord value;

        boolean saved;

        Entry(byte @Nullable [] stored, @Nullable SpecificRecord value) {
            this.stored = stored;
            this.value = value;
        }
    }
}
