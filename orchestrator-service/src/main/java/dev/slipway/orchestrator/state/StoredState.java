package dev.slipway.orchestrator.state;

import java.util.SortedMap;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** One partition's state as a decision sees it: ordered keys, Avro values, and no way to change either. */
public interface StoredState {

    byte @Nullable [] get(String key);

    /** At most {@code limit} entries, from {@code from} up to but without {@code to}. */
    SortedMap<String, byte[]> range(String from, String to, int limit);

    byte[] encode(SpecificRecord value);

    <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes);
}
