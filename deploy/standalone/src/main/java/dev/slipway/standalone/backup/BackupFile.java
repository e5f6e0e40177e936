package dev.slipway.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.standalone.CannotRunException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import tools.jackson.databind.json.JsonMapper;

/**
 * A backup that has been found whole. It is a zip of a {@link Manifest}, the {@link Logins}, each topic's {@link
 * SavedRecord}s, the Avro schemas that wrote them, and the files of each {@link Section}.
 */
public final class BackupFile implements AutoCloseable {

    static final String MANIFEST = "slipway-backup.json";
    static final String LOGINS = "logins.json";
    static final String RECORDS = "records/";
    static final String SCHEMAS = "schemas/";

    private final ZipFile zip;
    private final Manifest manifest;
    private final Map<Integer, Schema> schemas = new HashMap<>();

    private BackupFile(ZipFile zip) throws IOException {
        this.zip = zip;
        for (ZipEntry entry : zip.stream().toList()) {
            if (checksumOf(zip.getInputStream(entry)) != entry.getCrc()) {
                throw new ZipException("the checksum of " + entry.getName() + " is wrong");
            }
        }
        manifest = JsonMapper.shared().readValue(bytesOf(MANIFEST), Manifest.class);
        if (manifest.format() > Manifest.FORMAT || !topics().stream().allMatch(Relocation::knows)) {
            throw new CannotRunException(zip.getName() + " comes from a later release; restore it with that one.");
        }
        for (Section section : Section.values()) {
            if (!filesOf(section).stream().allMatch(section::takes)) {
                throw new ZipException("a file under " + section.prefix() + " has no place there");
            }
        }
        for (String id : namesUnder(SCHEMAS)) {
            schemas.put(
                    Integer.valueOf(id),
                    new SchemaParser()
                            .parse(new String(bytesOf(SCHEMAS + id), UTF_8))
                            .mainSchema());
        }
    }

    /** Reads all of it, so that a restore never begins with a file that it cannot finish. */
    public static BackupFile open(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new CannotRunException("Expected a backup at " + file + " and found none that can be read.");
        }
        try {
            var zip = new ZipFile(file.toFile());
            try {
                return new BackupFile(zip);
            } catch (IOException | RuntimeException e) {
                zip.close();
                throw e;
            }
        } catch (ZipException | EOFException e) {
            throw new CannotRunException(
                    "%s is cut short, damaged or no backup of Slipway's: %s. Nothing was changed."
                            .formatted(file, CannotRunException.reason(e)),
                    e);
        }
    }

    public Manifest manifest() {
        return manifest;
    }

    public Logins logins() throws IOException {
        return JsonMapper.shared().readValue(bytesOf(LOGINS), Logins.class);
    }

    /** Whether the node {@code local} had files in its secrets folder. */
    public boolean hasSecretFiles() {
        return !filesOf(Section.SECRETS).isEmpty();
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    List<String> topics() {
        return namesUnder(RECORDS);
    }

    /** In the order in which each partition had them. */
    void forEachRecord(String topic, BiConsumer<SavedRecord, Schema> reader) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(contentOf(RECORDS + topic)))) {
            for (var next = SavedRecord.read(in); next.isPresent(); next = SavedRecord.read(in)) {
                reader.accept(next.get(), requireNonNull(schemas.get(next.get().schemaId()), "a schema is missing"));
            }
        }
    }

    List<String> filesOf(Section section) {
        return namesUnder(section.prefix());
    }

    InputStream contentOf(Section section, String name) throws IOException {
        return contentOf(section.prefix() + name);
    }

    /** Whether it has a file of that name with the same content. */
    boolean has(Section section, String name, Path file) throws IOException {
        ZipEntry entry = zip.getEntry(section.prefix() + name);
        return entry != null && entry.getCrc() == checksumOf(Files.newInputStream(file));
    }

    private List<String> namesUnder(String prefix) {
        return zip.stream()
                .filter(entry -> !entry.isDirectory() && entry.getName().startsWith(prefix))
                .map(entry -> entry.getName().substring(prefix.length()))
                .toList();
    }

    private InputStream contentOf(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new ZipException("it has no " + name);
        }
        return zip.getInputStream(entry);
    }

    private byte[] bytesOf(String name) throws IOException {
        try (InputStream content = contentOf(name)) {
            return content.readAllBytes();
        }
    }

    private static long checksumOf(InputStream content) throws IOException {
        try (var checked = new CheckedInputStream(content, new CRC32())) {
            checked.transferTo(OutputStream.nullOutputStream());
            return checked.getChecksum().getValue();
        }
    }
}
