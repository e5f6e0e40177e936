package dev.slipway.orchestrator.state;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one decision has read, written and said. None of it takes effect before {@link #decision}, so one that throws leaves no trace. */
public final class UnitOfWork {

    private final Store store;

    /** As the store has them, so that each is decoded once. */
    private final Map<String, Optional<? extends Record>> read = new HashMap<>();

    private final Map<String, SortedMap<String, ? extends Record>> ranges = new HashMap<>();
    private final NavigableMap<String, Write> written = new TreeMap<>();
    private final Map<List<Object>, Message> messages = new LinkedHashMap<>();

    public UnitOfWork(Store store) {
        this.store = store;
    }

    public <T extends Record> Optional<T> get(Key<T> key) {
        Write write = written.get(key.text());
        Optional<? extends Record> value = write != null
                ? Optional.ofNullable(write.value())
                : read.computeIfAbsent(key.text(), text -> store.get(key));
        return value.map(key.type()::cast);
    }

    /** The values under a key, in key order. */
    public <T extends Record> List<T> all(Key<T> parent) {
        SortedMap<String, ? extends Record> stored = ranges.computeIfAbsent(parent.text(), text -> load(parent));
        Collection<Write> changes = written.subMap(parent.first(), parent.end()).values();
        if (changes.isEmpty()) {
            return stored.values().stream().map(parent.type()::cast).toList();
        }
        SortedMap<String, Record> merged = new TreeMap<>(stored);
        changes.forEach(write -> merged.compute(write.key(), (key, before) -> write.value()));
        return merged.values().stream().map(parent.type()::cast).toList();
    }

    public <T extends Record> void put(Key<T> key, T value) {
        written.put(key.text(), new Write(key.text(), value));
    }

    public void delete(Key<?> key) {
        written.put(key.text(), new Write(key.text(), null));
    }

    /** It replaces an earlier message with the same kind, owner and ID. */
    public void send(Message.Kind kind, String owner, String id, @Nullable Record value) {
        send(new Message(kind, owner, id, value));
    }

    public void send(Message message) {
        messages.put(List.of(message.kind(), message.owner(), message.id()), message);
    }

    public byte[] encode(Record value) {
        return store.encode(value);
    }

    public Decision decision() {
        return new Decision(
                written.values().stream().filter(this::changesAnything).toList(),
                messages.values().stream()
                        .sorted(Comparator.comparing(Message::kind))
                        .toList());
    }

    private boolean changesAnything(Write write) {
        return write.value() == null
                ? store.has(write.key())
                : !Optional.of(write.value()).equals(read.get(write.key()));
    }

    private <T extends Record> SortedMap<String, T> load(Key<T> parent) {
        SortedMap<String, T> values = store.all(parent);
        values.forEach((key, value) -> read.put(key, Optional.of(value)));
        return values;
    }
}
