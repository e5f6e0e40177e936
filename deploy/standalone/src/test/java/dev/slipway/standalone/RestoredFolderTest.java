package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class RestoredFolderTest {

    @TempDir
    Path data;

    @Test
    void aFolderThatHoldsAnythingIsLeftAsItIs() throws IOException {
        Files.createDirectory(data.resolve("kafka"));

        assertThatThrownBy(() -> RestoredFolder.begin(data)).hasMessageContaining("to be empty and found kafka");
        assertThat(data.toFile().list()).containsExactly("kafka");
    }

    @Test
    void upRefusesWhatAKilledRestoreHasLeftAndTheNextRestoreStartsOver(@TempDir Path killed) throws IOException {
        try (var folder = RestoredFolder.begin(data)) {
            Files.createDirectory(folder.root().resolve("kafka"));
            FileSystemUtils.copyRecursively(data, killed);
        }
        assertThatThrownBy(() -> UpStores.requirePresent(killed)).hasMessageContaining("has not finished");

        try (var folder = RestoredFolder.begin(killed)) {
            folder.finish();
        }

        assertThat(killed.toFile().list()).containsExactly(DataFolder.LOCK);
    }

    @Test
    void aRestoreThatFailsTakesAwayWhatItHasWritten() throws IOException {
        try (var folder = RestoredFolder.begin(data)) {
            Files.createDirectories(folder.root().resolve("blobs/keys"));
        }

        assertThat(data.toFile().list()).containsExactly(DataFolder.LOCK);
    }
}
