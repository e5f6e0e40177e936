package dev.slipway.embedded;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.jspecify.annotations.Nullable;

/** Every change that the registry has accepted, in order, as one Avro file that is replaced whole. */
final class RegistryFile {

    private static final Schema ENTRY = SchemaBuilder.record("RegistryEntry")
            .namespace("dev.slipway.embedded")
            .fields()
            .requiredString("subject")
            .optionalString("schema")
            .optionalString("compatibility")
            .endRecord();

    private final Path file;

    /** A subject's next schema, or its new compatibility level. */
    record Entry(
            String subject,
            @Nullable String schema,
            @Nullable String compatibility) {}

    RegistryFile(Path dir) throws IOException {
        file = Files.createDirectories(dir).resolve("subjects.avro");
    }

    List<Entry> read() throws IOException {
        List<Entry> entries = new ArrayList<>();
        if (Files.exists(file)) {
            try (var reader = new DataFileReader<GenericRecord>(file.toFile(), new GenericDatumReader<>(ENTRY))) {
                for (GenericRecord entry : reader) {
                    entries.add(new Entry(
                            entry.get("subject").toString(),
                            Objects.toString(entry.get("schema"), null),
                            Objects.toString(entry.get("compatibility"), null)));
                }
            }
        }
        return entries;
    }

    void write(List<Entry> entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(ENTRY))) {
            writer.create(ENTRY, bytes);
            for (Entry entry : entries) {
                writer.append(new GenericRecordBuilder(ENTRY)
                        .set("subject", entry.subject())
                        .set("schema", entry.schema())
                        .set("compatibility", entry.compatibility())
                        .build());
            }
        }
        DurableFile.replace(file, bytes.toByteArray());
    }
}
