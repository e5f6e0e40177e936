package dev.slipway.node.journal;

import dev.slipway.schemas.wire.AvroBytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that holds one Avro record together with its schema, so that any later release can read it. */
public final class AvroFile {

    static final String DRAFT_SUFFIX = ".new";

    private static final Logger log = LoggerFactory.getLogger(AvroFile.class);

    private AvroFile() {}

    /** A crash or a power cut leaves the old record or the new one. An interrupt does not cut it short. */
    public static void write(Path file, SpecificRecord value) throws IOException {
        replace(file, value, true);
        syncFolder(Objects.requireNonNull(file.getParent()));
    }

    /** As {@link #write}, for a record that may be lost in a power cut. */
    public static void writeUnsynced(Path file, SpecificRecord value) throws IOException {
        replace(file, value, false);
    }

    /** Empty if there is no such file. A damaged one counts as missing, and is set aside for people to look at. */
    public static <T extends SpecificRecord> Optional<T> read(Path file, Class<T> type) throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        byte[] bytes = bytesOf(file);
        try {
            return Optional.of(decode(bytes, type));
        } catch (IOException | RuntimeException e) {
            Path aside = file.resolveSibling(file.getFileName() + ".damaged");
            Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
            log.error("Expected a {} in {} and found it damaged; it is now {}", type.getSimpleName(), file, aside, e);
            return Optional.empty();
        }
    }

    /** For a record that is safe to lose: empty whatever is wrong with the file. */
    public static <T extends SpecificRecord> Optional<T> readIfWhole(Path file, Class<T> type) {
        try {
            return Optional.of(decode(bytesOf(file), type));
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    private static byte[] bytesOf(Path file) throws IOException {
        try (var in = new FileInputStream(file.toFile())) {
            return in.readAllBytes();
        }
    }

    private static <T extends SpecificRecord> T decode(byte[] bytes, Class<T> type) throws IOException {
        Schema schema = AvroBytes.schemaOf(type);
        var reader = new SpecificDatumReader<T>(schema, schema, SpecificData.getForClass(type));
        try (var records = new DataFileStream<>(new ByteArrayInputStream(bytes), reader)) {
            return records.next();
        }
    }

    private static void replace(Path file, SpecificRecord value, boolean sync) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + DRAFT_SUFFIX);
        var bytes = new ByteArrayOutputStream();
        try (var records = new DataFileWriter<SpecificRecord>(new SpecificDatumWriter<>(value.getSchema()))) {
            records.setSyncInterval(1024).create(value.getSchema(), bytes).append(value);
        }
        // A stream rather than a channel, which an interrupt would close.
        try (var out = new FileOutputStream(draft.toFile())) {
            bytes.writeTo(out);
            if (sync) {
                out.getFD().sync();
            }
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void syncFolder(Path folder) throws IOException {
        // Unlike a FileChannel, this kind is not closed by an interrupt.
        try (var channel = AsynchronousFileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
