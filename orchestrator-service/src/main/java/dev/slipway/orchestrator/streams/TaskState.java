package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.schemas.wire.StoredRecords;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A task's store. Values are in the wire format, so the registry also guards how the stored records evolve. */
record TaskState(KeyValueStore<String, byte[]> store, PatientWire wire) implements StoredState {

    @Override
    public byte @Nullable [] get(String key) {
        return store.get(key);
    }

    @Override
    public SortedMap<String, byte[]> range(String from, String to, int limit) {
        SortedMap<String, byte[]> found = new TreeMap<>();
        try (KeyValueIterator<String, byte[]> entries = store.range(from, to)) {
            while (found.size() < limit && entries.hasNext()) {
                KeyValue<String, byte[]> entry = entries.next();
                if (!entry.key.equals(to)) {
                    found.put(entry.key, entry.value);
                }
            }
        }
        return found;
    }

    @Override
    public byte[] encode(SpecificRecord value) {
        return wire.encode(StoredRecords.topicOf(value.getSchema()), value);
    }

    @Override
    public <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes) {
        return wire.decode(type, bytes);
    }
}
