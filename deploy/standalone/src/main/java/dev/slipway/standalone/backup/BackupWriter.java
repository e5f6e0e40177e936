package dev.slipway.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.avro.Schema;
import tools.jackson.databind.json.JsonMapper;

/** Writes a {@link BackupFile} under the name {@code FILE.partial}. A kill leaves that, and the next backup replaces it. */
final class BackupWriter implements AutoCloseable {

    private static final int BUFFER_BYTES = 64 << 10;

    private final Path file;
    private final Path draft;
    private final FileChannel channel;
    private final OutputStream buffer;
    private final ZipOutputStream zip;

    interface Records {
        void writeTo(DataOutputStream out) throws IOException;
    }

    BackupWriter(Path file) throws IOException {
        this.file = file.toAbsolutePath();
        draft = this.file.resolveSibling(file.getFileName() + ".partial");
        Files.deleteIfExists(draft);
        channel = FileChannel.open(
                draft,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        draft.toFile().deleteOnExit();
        buffer = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
        zip = new ZipOutputStream(buffer);
    }

    void addTopic(String topic, Records records) throws IOException {
        begin(BackupFile.RECORDS + topic, Deflater.BEST_SPEED);
        var out = new DataOutputStream(new BufferedOutputStream(zip, BUFFER_BYTES));
        records.writeTo(out);
        SavedRecord.writeEnd(out);
        out.flush();
    }

    void addSchema(int id, Schema schema) throws IOException {
        add(BackupFile.SCHEMAS + id, schema.toString().getBytes(UTF_8));
    }

    /** Returns how many files it has added. */
    int addFolder(Section section, Path folder) throws IOException {
        int added = 0;
        for (String name : section.filesIn(folder)) {
            try (InputStream content = Files.newInputStream(folder.resolve(name))) {
                // Most uploads are archives.
                begin(section.prefix() + name, Deflater.NO_COMPRESSION);
                content.transferTo(zip);
                added++;
            } catch (NoSuchFileException expected) {
                // An upload that nothing uses has expired meanwhile.
            }
        }
        return added;
    }

    /** Gives the file its name, once it is whole and on disk. */
    void finish(Manifest manifest, Logins logins) throws IOException {
        var json = JsonMapper.shared().writerWithDefaultPrettyPrinter();
        add(BackupFile.LOGINS, json.writeValueAsBytes(logins));
        add(BackupFile.MANIFEST, json.writeValueAsBytes(manifest));
        zip.finish();
        buffer.flush();
        channel.force(true);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        try (var folder = FileChannel.open(requireNonNull(file.getParent()))) {
            folder.force(true);
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(draft);
        }
    }

    private void add(String name, byte[] content) throws IOException {
        begin(name, Deflater.BEST_SPEED);
        zip.write(content);
    }

    private void begin(String name, int level) throws IOException {
        zip.closeEntry();
        zip.setLevel(level);
        zip.putNextEntry(new ZipEntry(name));
    }
}
