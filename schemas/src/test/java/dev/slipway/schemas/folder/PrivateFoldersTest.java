package dev.slipway.schemas.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrivateFoldersTest {

    @TempDir
    Path home;

    @Test
    void aNewFolderIsItsOwnersAlone() throws IOException {
        assertThat(modeOf(PrivateFolders.forOwner(home.resolve("new/data")))).isEqualTo("700");
        assertThat(modeOf(PrivateFolders.forWriters(home.resolve("new/blobs")))).isEqualTo("700");
    }

    @ParameterizedTest
    @CsvSource({"755, 700, 700", "775, 700, 770", "2775, 2700, 2770", "777, 700, 770", "1777, 1777, 1777"})
    void anOldFolderIsClosedToAllButThoseWhoShareIt(String before, String forOwner, String forWriters)
            throws IOException {
        assertThat(modeOf(PrivateFolders.forOwner(folder("data", before)))).isEqualTo(forOwner);
        assertThat(modeOf(PrivateFolders.forWriters(folder("blobs", before)))).isEqualTo(forWriters);
    }

    private Path folder(String name, String mode) throws IOException {
        return Files.setAttribute(Files.createDirectory(home.resolve(name)), "unix:mode", Integer.parseInt(mode, 8));
    }

    private static String modeOf(Path folder) throws IOException {
        return Integer.toOctalString((int) Files.getAttribute(folder, "unix:mode") & 07777);
    }
}
