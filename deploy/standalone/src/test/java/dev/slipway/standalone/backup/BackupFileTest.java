package dev.slipway.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {

    private static final String BLOB = "a".repeat(64);
    private static final String RIGHT = "rights/" + BLOB + "/" + "b".repeat(64);
    private static final Logins LOGINS = new Logins("token", "node", "owner", "reader");

    @TempDir
    Path folder;

    private Path file;
    private Path blobs;

    @BeforeEach
    void fillBlobs() throws IOException {
        file = folder.resolve("backup.zip");
        blobs = folder.resolve("blobs");
        for (String name :
                List.of(BLOB, RIGHT, "cluster.properties", "upload-1", "keys/installation.jwk", "keys/draft-1")) {
            Files.createDirectories(blobs.resolve(name).getParent());
            Files.writeString(blobs.resolve(name), "content of " + name);
        }
    }

    @Test
    void itHoldsBlobsRightsAndKeysAndNeitherDraftsNorTheClustersIdentity() throws IOException {
        write(Manifest.FORMAT);

        try (BackupFile backup = BackupFile.open(file)) {
            assertThat(backup.filesOf(Section.BLOBS)).containsExactlyInAnyOrder(BLOB, RIGHT);
            assertThat(backup.filesOf(Section.KEYS)).containsExactly("installation.jwk");
            assertThat(backup.hasSecretFiles()).isFalse();
            assertThat(backup.logins()).isEqualTo(LOGINS);
        }
        assertThat(modeOf(file)).isEqualTo("rw-------");
    }

    @Test
    void aBackupThatIsNotFinishedLeavesTheEarlierOneAndNothingElse() throws IOException {
        Files.writeString(file, "earlier");

        try (var writer = new BackupWriter(file)) {
            writer.addFolder(Section.BLOBS, blobs);
        }

        assertThat(file).hasContent("earlier");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("backup.zip", "blobs");
    }

    @Test
    void aFileThatIsCutShortOrHasAWrongByteIsRefused() throws IOException {
        write(Manifest.FORMAT);
        byte[] whole = Files.readAllBytes(file);
        byte[] changed = whole.clone();
        changed[new String(whole, StandardCharsets.ISO_8859_1).indexOf("content of " + BLOB)] ^= 1;

        for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length - 30), changed, new byte[0])) {
            Files.write(file, damaged);
            assertThatThrownBy(() -> BackupFile.open(file)).hasMessageContaining("cut short, damaged");
        }
    }

    @Test
    void aFileOfALaterFormatIsRefused() throws IOException {
        write(Manifest.FORMAT + 1);

        assertThatThrownBy(() -> BackupFile.open(file)).hasMessageContaining("later release");
    }

    @Test
    void aNameThatLeadsOutOfItsFolderIsRefused() throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry(BackupFile.MANIFEST));
            zip.write("{\"format\": 1}".getBytes(UTF_8));
            zip.putNextEntry(new ZipEntry("secrets/../outside"));
        }

        assertThatThrownBy(() -> BackupFile.open(file)).hasMessageContaining("has no place there");
    }

    @Test
    void aRestoreAcceptsWhatItHasLeftItselfAndNoOtherKey() throws IOException {
        write(Manifest.FORMAT);
        Path target = folder.resolve("target");
        try (BackupFile backup = BackupFile.open(file)) {
            var keys = new FileImport(backup, Section.KEYS, target.resolve("keys"));
            keys.run(target);
            Path key = target.resolve("keys/installation.jwk");
            assertThat(key).hasContent("content of keys/installation.jwk");
            assertThat(modeOf(key)).isEqualTo("rw-------");
            keys.requireNothingElse();

            Files.writeString(key, "another installation's");

            assertThatThrownBy(keys::requireNothingElse).hasMessageContaining("not from this backup");
        }
    }

    @Test
    void aGroupThatSharesTheFolderCanUseWhatIsRestored() throws IOException {
        write(Manifest.FORMAT);
        Path target = Files.createDirectory(folder.resolve("target"));
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwxrwx---"));

        try (BackupFile backup = BackupFile.open(file)) {
            new FileImport(backup, Section.BLOBS, target).run(target);
        }

        assertThat(modeOf(target.resolve(BLOB))).isEqualTo("rw-r-----");
        assertThat(modeOf(target.resolve("rights"))).isEqualTo("rwxrwx---");
    }

    private void write(int format) throws IOException {
        try (var writer = new BackupWriter(file)) {
            writer.addFolder(Section.BLOBS, blobs);
            writer.addFolder(Section.KEYS, blobs.resolve("keys"));
            writer.addFolder(Section.SECRETS, folder.resolve("missing"));
            writer.finish(new Manifest(format, Instant.EPOCH, "host", Map.of(), List.of(), null), LOGINS);
        }
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
