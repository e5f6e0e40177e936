package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;

/** A store of bytes, so that nothing but what a decision has written reaches the next one. */
public final class MemoryState implements StoredState {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    private final TreeMap<String, byte[]> entries = new TreeMap<>();

    public void apply(List<Write> writes) {
        for (Write write : writes) {
            if (write.value() == null) {
                entries.remove(write.key());
            } else {
                entries.put(write.key(), write.value());
            }
        }
    }

    public Set<String> keys() {
        return entries.keySet();
    }

    @Override
    public byte[] get(String key) {
        return entries.get(key);
    }

    @Override
    public SortedMap<String, byte[]> range(String from, String to, int limit) {
        SortedMap<String, byte[]> found = new TreeMap<>();
        for (var entry : entries.subMap(from, to).entrySet()) {
            if (found.size() == limit) {
                break;
            }
            found.put(entry.getKey(), entry.getValue());
        }
        return found;
    }

    @Override
    public byte[] encode(SpecificRecord value) {
        return AvroBytes.encode(value);
    }

    @Override
    public <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes) {
        return AvroBytes.decode(type, bytes);
    }
}
