package dev.slipway.gateway.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.gateway.http.ApiException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeArchiveTest {

    @TempDir
    Path home;

    @TempDir
    Path data;

    @BeforeEach
    void install() throws IOException {
        for (String file : List.of(
                "bin/slipway",
                "lib/client/slipway-cli-1.jar",
                "lib/native/librocksdbjni-linux64.so",
                "lib/proxy/slipway-proxy-1.jar",
                "lib/server/kafka-clients-4.jar",
                "lib/server/tomcat-embed-core-11.jar",
                "lib/tomcat/tomcat-embed-core-11.jar")) {
            Files.createDirectories(home.resolve(file).getParent());
            Files.writeString(home.resolve(file), file);
        }
    }

    @Test
    void aLibraryThatNoListNamesIsInItEvenIfItIsALink() throws Exception {
        Files.createSymbolicLink(
                home.resolve("lib/server/brand-new-1.jar"), Files.writeString(home.resolve("elsewhere"), "new"));

        assertThat(contentOf(new NodeArchive(home, data, 0).file()))
                .containsOnlyKeys(
                        "slipway-node/bin/slipway",
                        "slipway-node/lib/client/slipway-cli-1.jar",
                        "slipway-node/lib/proxy/slipway-proxy-1.jar",
                        "slipway-node/lib/server/brand-new-1.jar",
                        "slipway-node/lib/tomcat/tomcat-embed-core-11.jar")
                .containsEntry("slipway-node/lib/server/brand-new-1.jar", "new");
    }

    @Test
    void itOutlastsARestartAndAnUpgradeReplacesIt() throws Exception {
        Path first = Files.setLastModifiedTime(new NodeArchive(home, data, 0).file(), FileTime.fromMillis(0));
        assertThat(Files.getLastModifiedTime(new NodeArchive(home, data, 0).file()))
                .isEqualTo(FileTime.fromMillis(0));

        Files.writeString(home.resolve("bin/slipway"), "upgraded");
        Path second = new NodeArchive(home, data, 0).file();

        assertThat(contentOf(second)).containsEntry("slipway-node/bin/slipway", "upgraded");
        assertThat(first).doesNotExist();
    }

    @Test
    void oneThatHasBeenDeletedIsMadeAgainWithTheSameBytes() throws Exception {
        var archive = new NodeArchive(home, data, 0);
        byte[] first = Files.readAllBytes(archive.file());

        Files.delete(archive.file());

        assertThat(archive.file()).hasBinaryContent(first);
    }

    @Test
    void oneThatIsPreparedIsMadeBeforeAnybodyAsks() throws Exception {
        var archive = new NodeArchive(home, data, 0);

        archive.prepare();

        Awaitility.await().untilAsserted(() -> assertThat(data).isDirectoryRecursivelyContaining("glob:**.tar.gz"));
        assertThat(contentOf(archive.file())).containsKey("slipway-node/bin/slipway");
    }

    @Test
    void itTakesNothingOfTheDisksReserve() {
        assertThatThrownBy(new NodeArchive(home, data, Long.MAX_VALUE / 2)::file)
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.status().value()).isEqualTo(507));
        assertThat(data.resolve("node-archive")).isEmptyDirectory();
    }

    private static Map<String, String> contentOf(Path archive) throws IOException {
        Map<String, String> files = new HashMap<>();
        try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                files.put(entry.getName(), new String(tar.readAllBytes(), UTF_8));
            }
        }
        return files;
    }
}
