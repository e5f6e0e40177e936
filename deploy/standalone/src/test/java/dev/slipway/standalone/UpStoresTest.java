package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.schemas.topic.ClusterFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.FileSystemUtils;

class UpStoresTest {

    @TempDir
    Path root;

    private final StringWriter said = new StringWriter();

    @ParameterizedTest
    @CsvSource({
        "node/cluster.properties, kafka",
        "blobs/cluster.properties, registry",
        "orchestrator/last-ran, kafka",
        "orchestrator/last-ran, registry"
    })
    void aVanishedStoreIsRefusedUntilTheFolderLeavesItsCluster(String sign, String store) throws IOException {
        UpStores.requirePresent(root);
        write(sign);
        write("kafka/meta.properties");
        write("registry/subjects.avro");
        UpStores.requirePresent(root);

        FileSystemUtils.deleteRecursively(root.resolve(store));

        assertThatThrownBy(() -> UpStores.requirePresent(root))
                .hasMessageStartingWith(root.resolve(store) + " is missing")
                .hasMessageContaining("`slipway leave-cluster " + root + "`");
        assertThat(leave(root)).as(said::toString).isZero();
        assertThatCode(() -> UpStores.requirePresent(root)).doesNotThrowAnyException();
    }

    @Test
    void aGatewayLeavesWithTheBlobsInItsFolder() throws IOException {
        write(ClusterFolder.FILE);
        write("blobs/" + ClusterFolder.FILE);

        assertThat(leave(root)).isZero();

        assertThat(ClusterFolder.hasJoined(root)).isFalse();
        assertThat(ClusterFolder.hasJoined(root.resolve("blobs"))).isFalse();
    }

    @Test
    void aFolderThatIsNoServicesIsLeftAlone() {
        assertThat(leave(root)).isEqualTo(1);

        assertThat(said.toString()).contains("Expected a folder of Slipway's at " + root);
        assertThat(root).isEmptyDirectory();
    }

    private int leave(Path folder) {
        var out = new PrintWriter(said, true);
        return Servers.commandLine("leave-cluster").setOut(out).setErr(out).execute("leave-cluster", folder.toString());
    }

    private void write(String name) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "slipway.assignments=some-id with 12 partitions\n");
    }
}
