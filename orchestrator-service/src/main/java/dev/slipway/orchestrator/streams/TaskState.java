package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.schemas.wire.StoredRecords;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A task's store. Values are in the wire format, so the registry also guards how the stored records evolve. */
final class TaskState implements Store {

    private final KeyValueStore<String, byte[]> store;
    private final PatientWire wire;
    private final KnownValues known = new KnownValues();

    /** A value that is ready to be stored. Without one, the key is deleted. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Encoded(String key, @Nullable Record value, byte @Nullable [] bytes) {}

    TaskState(KeyValueStore<String, byte[]> store, PatientWire wire) {
        this.store = store;
        this.wire = wire;
    }

    PatientWire wire() {
        return wire;
    }

    @Override
    public <T extends Record> Optional<T> get(Key<T> key) {
        KnownValues.Entry entry = known.get(key.text()).orElseGet(() -> {
            KnownValues.Entry read = entryOf(key.type(), store.get(key.text()));
            known.put(key.text(), read);
            return read;
        });
        return Optional.ofNullable(entry.value()).map(key.type()::cast);
    }

    @Override
    public boolean has(String key) {
        return known.get(key).map(entry -> entry.value() != null).orElseGet(() -> store.get(key) != null);
    }

    @Override
    public <T extends Record> SortedMap<String, T> all(Key<T> parent) {
        return known.range(parent.type(), parent.first(), parent.end()).orElseGet(() -> {
            SortedMap<String, KnownValues.Entry> read = new TreeMap<>();
            SortedMap<String, T> values = new TreeMap<>();
            try (KeyValueIterator<String, byte[]> entries = store.range(parent.first(), parent.end())) {
                entries.forEachRemaining(entry -> {
                    if (!entry.key.equals(parent.end())) {
                        T value = decode(parent.type(), entry.value);
                        values.put(entry.key, value);
                        read.put(entry.key, new KnownValues.Entry(value, entry.value.length));
                    }
                });
            }
            known.putRange(parent.first(), read);
            return values;
        });
    }

    @Override
    public <T extends Record> Optional<T> first(Class<T> type, String from, String to) {
        try (KeyValueIterator<String, byte[]> entries = store.range(from, to)) {
            return Optional.ofNullable(entries.hasNext() ? entries.next() : null)
                    .filter(entry -> !entry.key.equals(to))
                    .map(entry -> decode(type, entry.value));
        }
    }

    @Override
    public byte[] encode(Record value) {
        return AvroBytes.encode(AvroMapping.toAvro(value));
    }

    Encoded toStored(String key, @Nullable Record value) {
        if (value == null) {
            return new Encoded(key, null, null);
        }
        SpecificRecord avro = AvroMapping.toAvro(value);
        return new Encoded(key, value, wire.encode(StoredRecords.topicOf(avro.getSchema()), avro));
    }

    void put(Encoded write) {
        byte[] bytes = write.bytes();
        store.put(write.key(), bytes);
        if (bytes == null) {
            known.remove(write.key());
        } else {
            known.put(write.key(), new KnownValues.Entry(write.value(), bytes.length));
        }
    }

    private KnownValues.Entry entryOf(Class<? extends Record> type, byte @Nullable [] bytes) {
        return bytes == null
                ? new KnownValues.Entry(null, 0)
                : new KnownValues.Entry(decode(type, bytes), bytes.length);
    }

    <T extends Record> T decode(Class<T> type, byte[] bytes) {
        return AvroMapping.fromAvro(type, wire.decode(AvroMapping.avroTypeOf(type), bytes));
    }
}
