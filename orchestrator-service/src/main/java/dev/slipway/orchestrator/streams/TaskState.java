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
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** A task's store. Values are in the wire format, so the registry also guards how the stored records evolve. */
record TaskState(KeyValueStore<String, byte[]> store, PatientWire wire) implements Store {

    @Override
    public <T extends Record> Optional<T> get(Key<T> key) {
        return Optional.ofNullable(store.get(key.text())).map(bytes -> decode(key.type(), bytes));
    }

    @Override
    public boolean has(String key) {
        return store.get(key) != null;
    }

    @Override
    public <T extends Record> SortedMap<String, T> range(Class<T> type, String from, String to, int limit) {
        SortedMap<String, T> found = new TreeMap<>();
        try (KeyValueIterator<String, byte[]> entries = store.range(from, to)) {
            while (found.size() < limit && entries.hasNext()) {
                KeyValue<String, byte[]> entry = entries.next();
                if (!entry.key.equals(to)) {
                    found.put(entry.key, decode(type, entry.value));
                }
            }
        }
        return found;
    }

    @Override
    public byte[] encode(Record value) {
        return AvroBytes.encode(AvroMapping.toAvro(value));
    }

    byte[] toStored(Record value) {
        SpecificRecord avro = AvroMapping.toAvro(value);
        return wire.encode(StoredRecords.topicOf(avro.getSchema()), avro);
    }

    <T extends Record> T decode(Class<T> type, byte[] bytes) {
        return AvroMapping.fromAvro(type, wire.decode(AvroMapping.avroTypeOf(type), bytes));
    }
}
