package dev.slipway.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataFolderTest {

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFolderIsItsOwnersAloneWhetherItIsNewOrWasOpenToAll(boolean exists) throws IOException {
        Path folder = home.resolve("node");
        if (exists) {
            Files.setPosixFilePermissions(Files.createDirectory(folder), PosixFilePermissions.fromString("rwxrwxr-x"));
        }

        new DataFolder(Fixtures.settings(folder)).close();

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                .isEqualTo("rwx------");
    }
}
