package dev.slipway.orchestrator.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificRecord;

/** A store that keeps values as they are, since they are immutable. They go through their bytes when it is reopened. */
public final class MemoryState implements Store {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    /** Keys whose values throw when they are read. */
    public Predicate<String> damaged = key -> false;

    private final TreeMap<String, Record> entries = new TreeMap<>();

    private final Map<Record, byte[]> numbers = new HashMap<>();
    private boolean numbersValues;

    /** From now on the core gets a number for a value's bytes. That tells new from known as well and sooner, but has no true size. */
    void numberValues() {
        numbersValues = true;
    }

    public void apply(List<Write> writes) {
        writes.forEach(write -> entries.compute(write.key(), (key, before) -> write.value()));
    }

    public Set<String> keys() {
        return entries.keySet();
    }

    public byte[] bytesOf(String key) {
        return toBytes(entries.get(key));
    }

    /** Fails if anything does not come back as it was. */
    void reopen() {
        entries.replaceAll((key, value) -> {
            Record read = AvroMapping.fromAvro(
                    value.getClass(), AvroBytes.decode(AvroMapping.avroTypeOf(value.getClass()), toBytes(value)));
            assertThat(read).isEqualTo(value);
            return read;
        });
    }

    /** Changes the stored form of each value of this type. */
    public <T extends SpecificRecord> void edit(Class<T> type, Consumer<T> change) {
        entries.replaceAll((key, value) -> {
            SpecificRecord avro = AvroMapping.toAvro(value);
            if (!type.isInstance(avro)) {
                return value;
            }
            change.accept(type.cast(avro));
            return AvroMapping.fromAvro(value.getClass(), avro);
        });
    }

    /** Leaves only what these schemas of an earlier release can hold, by their full names. */
    public void reduceTo(Map<String, Schema> earlier) throws IOException {
        for (Map.Entry<String, Record> entry : entries.entrySet()) {
            Class<? extends SpecificRecord> type =
                    AvroMapping.avroTypeOf(entry.getValue().getClass());
            Schema present = AvroBytes.schemaOf(type);
            Schema old = earlier.get(present.getFullName());
            var bytes = new ByteArrayOutputStream();
            BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            new GenericDatumWriter<>(old)
                    .write(
                            new GenericDatumReader<>(present, old)
                                    .read(null, DecoderFactory.get().binaryDecoder(toBytes(entry.getValue()), null)),
                            encoder);
            entry.setValue(AvroMapping.fromAvro(
                    entry.getValue().getClass(), AvroBytes.decode(type, old, bytes.toByteArray())));
        }
    }

    @Override
    public <T extends Record> Optional<T> get(Key<T> key) {
        return Optional.ofNullable(entries.get(key.text())).map(value -> read(key.type(), key.text(), value));
    }

    @Override
    public boolean has(String key) {
        return entries.containsKey(key);
    }

    @Override
    public <T extends Record> SortedMap<String, T> all(Key<T> parent) {
        SortedMap<String, T> found = new TreeMap<>();
        entries.subMap(parent.first(), parent.end())
                .forEach((key, value) -> found.put(key, read(parent.type(), key, value)));
        return found;
    }

    @Override
    public <T extends Record> Optional<T> first(Class<T> type, String from, String to) {
        return Optional.ofNullable(entries.subMap(from, true, to, false).firstEntry())
                .map(entry -> read(type, entry.getKey(), entry.getValue()));
    }

    @Override
    public byte[] encode(Record value) {
        return numbersValues
                ? numbers.computeIfAbsent(
                        value, unknown -> BigInteger.valueOf(numbers.size()).toByteArray())
                : toBytes(value);
    }

    private static byte[] toBytes(Record value) {
        return AvroBytes.encode(AvroMapping.toAvro(value));
    }

    private <T> T read(Class<T> type, String key, Record value) {
        if (damaged.test(key)) {
            throw new IllegalStateException(key + " cannot be read");
        }
        return type.cast(value);
    }
}
