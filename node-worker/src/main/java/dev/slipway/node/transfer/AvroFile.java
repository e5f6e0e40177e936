package dev.slipway.node.transfer;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;

/** One record in a file that carries its schema. It is replaced whole and never flushed, so it must be safe to lose. */
final class AvroFile {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    private AvroFile() {}

    /** Empty if the file is missing or damaged. */
    static <T extends SpecificRecord> Optional<T> read(Path file, Class<T> type) {
        try (InputStream in = Files.newInputStream(file);
                var records = new DataFileStream<>(in, new SpecificDatumReader<>(type))) {
            return records.hasNext() ? Optional.of(records.next()) : Optional.empty();
        } catch (IOException | AvroRuntimeException e) {
            return Optional.empty();
        }
    }

    static void write(Path file, SpecificRecord value) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try (var records = new DataFileWriter<SpecificRecord>(new SpecificDatumWriter<>(value.getSchema()))) {
            records.create(value.getSchema(), draft.toFile()).append(value);
        }
        Files.move(draft, file, ATOMIC_MOVE);
    }
}
