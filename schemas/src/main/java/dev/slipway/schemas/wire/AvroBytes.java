package dev.slipway.schemas.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.ClassSecurityValidator;
import org.jspecify.annotations.Nullable;

/** Plain Avro binary, with nothing that says which schema wrote it. */
public final class AvroBytes {

    private static final ClassValue<Codec> CODECS = new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
            return new Codec(type);
        }
    };

    static {
        trustGeneratedClasses();
    }

    private AvroBytes() {}

    /** Avro makes no instance of a generated class, in a builder's defaults either, until this has been called. */
    public static void trustGeneratedClasses() {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.DEFAULT, type -> type.getName().startsWith("dev.slipway.")));
    }

    public static byte[] encode(SpecificRecord value) {
        var out = new ByteArrayOutputStream(256);
        write(value, out);
        return out.toByteArray();
    }

    /** Reads what {@link #encode} of this same release wrote. */
    public static <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes) {
        return read(type, schemaOf(type), bytes, 0);
    }

    public static Schema schemaOf(Class<? extends SpecificRecord> type) {
        return CODECS.get(type).schema;
    }

    static void write(SpecificRecord value, ByteArrayOutputStream out) {
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
        try {
            CODECS.get(value.getClass()).writer.write(value, encoder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T extends SpecificRecord> T read(Class<T> type, Schema writer, byte[] bytes, int offset) {
        try {
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
            return type.cast(CODECS.get(type).readerOf(writer).read(null, decoder));
        } catch (IOException | RuntimeException e) {
            throw new UnreadableRecordException(
                    "expected a " + type.getSimpleName() + " and found bytes that do not read as one", e);
        }
    }

    /** Reads what {@link #encode} of any release wrote with that schema. */
    public static <T extends SpecificRecord> T decode(Class<T> type, Schema writer, byte[] bytes) {
        return read(type, writer, bytes, 0);
    }

    /** Whether the bytes are one value of that schema, and no more. */
    static boolean isExactly(Schema schema, byte[] bytes, int offset) {
        try {
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
            GenericDatumReader.skip(schema, decoder);
            return decoder.isEnd();
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    /** Avro finds a union's branch by the name of the value's type, which is a third of the cost of writing. */
    private static final class Writer extends SpecificDatumWriter<SpecificRecord> {
        Writer(Schema schema, SpecificData model) {
            super(schema, model);
        }

        @Override
        protected int resolveUnion(Schema union, @Nullable Object value) {
            List<Schema> branches = union.getTypes();
            if (branches.size() == 2 && branches.get(0).getType() == Schema.Type.NULL) {
                return value == null ? 0 : 1;
            }
            return super.resolveUnion(union, value);
        }
    }

    /** Readers are kept, because resolving one schema against another costs more than reading a record. */
    private static final class Codec {
        private final SpecificData model;
        private final Schema schema;
        private final SpecificDatumWriter<SpecificRecord> writer;
        private final Map<Schema, DatumReader<SpecificRecord>> readers = new ConcurrentHashMap<>();

        Codec(Class<?> type) {
            // Each generated class has a model of its own, which knows the conversions of its logical types.
            model = SpecificData.getForClass(type);
            schema = model.getSchema(type);
            writer = new Writer(schema, model);
        }

        DatumReader<SpecificRecord> readerOf(Schema written) throws IOException {
            DatumReader<SpecificRecord> reader = readers.get(written);
            if (reader == null) {
                reader = model.getFastReaderBuilder().createDatumReader(written, schema);
                readers.put(written, reader);
            }
            return reader;
        }
    }
}
