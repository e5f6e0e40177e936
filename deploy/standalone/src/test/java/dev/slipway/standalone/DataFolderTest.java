package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {

    @Test
    void theDefaultFollowsTheFirstVariableThatIsNotEmpty() {
        assertThat(byDefault("/chosen", "/shared")).hasToString("/chosen");
        assertThat(byDefault("", "/shared")).hasToString("/shared/slipway");
        assertThat(byDefault("", "")).hasToString("/home/user/.local/share/slipway");
    }

    @Test
    void aNewFolderIsClosedToOthers(@TempDir Path dir) throws IOException {
        try (DataFolder folder = DataFolder.claim(dir.resolve("share/slipway"))) {
            assertThat(Files.getPosixFilePermissions(folder.root()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
    }

    private static Path byDefault(String slipwayData, String xdgDataHome) {
        return DataFolder.byDefault(
                Map.of("SLIPWAY_DATA", slipwayData, "XDG_DATA_HOME", xdgDataHome, "HOME", "/home/user"));
    }
}
