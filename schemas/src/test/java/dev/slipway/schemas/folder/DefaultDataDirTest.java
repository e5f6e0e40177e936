package dev.slipway.schemas.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;

class DefaultDataDirTest {

    private static final String SETTING = "slipway.node.data-dir";

    @TempDir
    Path home;

    private final Map<String, Object> settings = new HashMap<>();
    private Path usual;

    @BeforeEach
    void beAtHome() {
        settings.putAll(Map.of("HOME", home.toString(), "XDG_DATA_HOME", ""));
        usual = home.resolve(".local/share/slipway-node");
    }

    @Test
    void itIsTheSameFromAnyFolder() {
        assertThat(startIn("here")).isEqualTo(startIn("there")).isEqualTo(usual);

        settings.put("XDG_DATA_HOME", home.resolve("data").toString());
        assertThat(startIn("here")).isEqualTo(home.resolve("data/slipway-node"));
    }

    @Test
    void aFolderOfTheFirstReleaseStaysWhereItIsAndIsFoundFromAnywhereAfterwards() throws IOException {
        Path former = Files.createDirectories(home.resolve("here/slipway-node")).toRealPath();

        assertThat(startIn("here")).isEqualTo(former);
        assertThat(startIn("there")).isEqualTo(former);
        assertThat(startIn("here")).isEqualTo(former);

        Files.delete(former);
        assertThatThrownBy(() -> startIn("there")).hasMessageContaining(former + ", which is missing");
    }

    @Test
    void twoCandidatesAreRefusedUntilOneIsNamed() throws IOException {
        Path former = Files.createDirectories(home.resolve("here/slipway-node"));
        Files.createDirectories(usual);

        assertThatThrownBy(() -> startIn("here")).hasMessageContainingAll(former.toString(), usual.toString(), SETTING);

        settings.put(SETTING, former.toString());
        assertThat(startIn("here")).isEqualTo(former);
    }

    @Test
    void aUserWithoutAHomeMustNameIt() {
        settings.put("HOME", "?");

        assertThatThrownBy(() -> startIn("here")).hasMessageContainingAll("no home", SETTING);
    }

    private Path startIn(String folder) {
        var context = new GenericApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
        new DefaultDataDir("node", home.resolve(folder).resolve("slipway-node")).initialize(context);
        return Path.of(context.getEnvironment().getRequiredProperty(SETTING));
    }
}
