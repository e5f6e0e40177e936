package dev.slipway.node.openstack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.origin.HttpOrigins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CloudsTest {

    private static final String CONTENT = "clouds: {ours: {auth_type: none}}";

    @TempDir
    Path folder;

    @Test
    void aFileInTheWorkersFolderSwitchesNothingOn() throws IOException {
        Path stray = Files.writeString(Path.of("clouds.yaml"), CONTENT);
        try {
            assertThat(clouds(null, "*").unavailable()).get().asString().contains("slipway.node.openstack.clouds-file");
        } finally {
            Files.delete(stray);
        }
    }

    @Test
    void aNamedFileServesOnlyTheEnvironmentsThatAreListed() throws Exception {
        String file = Files.writeString(folder.resolve("clouds.yaml"), CONTENT).toString();
        assertThat(clouds(file).unavailable()).get().asString().contains("slipway.node.openstack.environments");

        Clouds clouds = clouds(file, "infra", "shop-*");

        assertThat(clouds.unavailable()).isEmpty();
        clouds.requireGrant("infra");
        clouds.requireGrant("shop-eu");
        assertThatThrownBy(() -> clouds.requireGrant("infra-2"))
                .hasMessageContainingAll("infra-2", "slipway.node.openstack.environments");
    }

    private static Clouds clouds(String file, String... environments) {
        return new Clouds(
                new OpenStackSettings(file, "ours", List.of(environments), "slipway"),
                new HttpOrigins(List.of(), Map.of()));
    }
}
