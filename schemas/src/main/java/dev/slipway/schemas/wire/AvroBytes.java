package dev.slipway.schemas.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.ClassSecurityValidator;

/** Plain Avro binary, with nothing that says which schema wrote it. */
public final class AvroBytes {

    /** Each generated class has a model of its own, which knows the conversions of its logical types. */
    private static final ClassValue<SpecificData> MODELS = new ClassValue<>() {
        @Override
        protected SpecificData computeValue(Class<?> type) {
            return SpecificData.getForClass(type);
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
        return MODELS.get(type).getSchema(type);
    }

    static void write(SpecificRecord value, ByteArrayOutputStream out) {
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
        try {
            new SpecificDatumWriter<SpecificRecord>(value.getSchema(), MODELS.get(value.getClass()))
                    .write(value, encoder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T extends SpecificRecord> T read(Class<T> type, Schema writer, byte[] bytes, int offset) {
        try {
            var reader = new SpecificDatumReader<T>(writer, schemaOf(type), MODELS.get(type));
            return reader.read(null, DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null));
        } catch (IOException | RuntimeException e) {
            throw new UnreadableRecordException(
                    "expected a " + type.getSimpleName() + " and found bytes that do not read as one", e);
        }
    }
}
