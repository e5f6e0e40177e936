package dev.slipway.node.driver.container.oci;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.origin.registry.Repository;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageNameTest {

    private static final RegistrySettings SETTINGS =
            new RegistrySettings("docker.io", List.of("lab.example:5000", "*.test"), List.of(), null);

    @ParameterizedTest
    @CsvSource({
        "nginx,                        https://registry-1.docker.io/v2/library/nginx, latest",
        "nginx:1.27,                   https://registry-1.docker.io/v2/library/nginx, 1.27",
        "docker.io/nginx:1.27,         https://registry-1.docker.io/v2/library/nginx, 1.27",
        "grafana/loki:3,               https://registry-1.docker.io/v2/grafana/loki,  3",
        "registry.example/a/b__c--d:V1, https://registry.example/v2/a/b__c--d,        V1",
        "registry.example:5000/app,    https://registry.example:5000/v2/app,          latest",
        "localhost/app,                http://localhost/v2/app,                       latest",
        "127.0.0.9:5000/app:2,         http://127.0.0.9:5000/v2/app,                  2",
        "localhost:443/app,            https://localhost/v2/app,                      latest",
        "127.0.0.1.example/app,        https://127.0.0.1.example/v2/app,              latest",
        "lab.example:5000/app,         http://lab.example:5000/v2/app,                latest",
        "lab.example/app,              https://lab.example/v2/app,                    latest",
        "images.test/app,              http://images.test/v2/app,                     latest"
    })
    void aNameIsCompletedAsDockerDoesAndIsAskedForWithTlsUnlessLocalOrListed(String written, String url, String tag) {
        ImageName name = ImageName.parse(written, SETTINGS.defaultHost()).orElseThrow();

        assertThat(Repository.baseOf(name, SETTINGS.rules())).hasToString(url);
        assertThat(name.tag()).isEqualTo(tag);
    }

    @ParameterizedTest
    @CsvSource({
        "shop, shop",
        "shop:2, shop",
        "hub:5000/shop, hub:5000/shop",
        "hub:5000/a/shop:2@sha256:00, hub:5000/a/shop",
        "shop@sha256:00, shop"
    })
    void aRegistrysPortIsNoVersion(String written, String repository) {
        assertThat(ImageName.withoutVersion(written)).isEqualTo(repository);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/../b", "registry.example/a//b", "app/", "app-", "registry.example:99999/app"})
    void aNameThatNoRegistryCanHaveIsRefused(String written) {
        assertThat(ImageName.parse(written, "docker.io")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "amd64, arm64 amd64/v3 amd64, 2",
        "amd64, amd64/v3 amd64/v2, 1",
        "aarch64, arm/v7 arm64/v8, 1",
        "arm, arm/v8 arm/v5 arm/v6, 2"
    })
    void ofAnIndexTheHighestLevelThatIsSureToRunIsTaken(String node, String offered, int chosen) throws StepFailure {
        List<Map<String, Object>> entries = new ArrayList<>();
        for (String platform : offered.split(" ", -1)) {
            String[] parts = (platform + "/").split("/", -1);
            entries.add(Map.of(
                    "digest",
                    "sha256:" + "0".repeat(64),
                    "size",
                    entries.size(),
                    "platform",
                    Map.of("os", "linux", "architecture", parts[0], "variant", parts[1])));
        }
        var index = new Manifest(Documents.JSON.valueToTree(Map.of("manifests", entries)));

        assertThat(index.entryFor(Platform.ofNode(node)).size()).isEqualTo(chosen);
    }

    @Test
    void aCommandReplacesTheEntrypointAndArgumentsReplaceOnlyTheImagesOwn() throws StepFailure {
        var image = new ImageConfig(List.of("entry"), List.of("own"), "/", "", List.of(), List.of(), Optional.empty());

        assertThat(image.commandLine(List.of(), List.of())).containsExactly("entry", "own");
        assertThat(image.commandLine(List.of(), List.of("-v"))).containsExactly("entry", "-v");
        assertThat(image.commandLine(List.of("other"), List.of())).containsExactly("other");
        assertThat(image.commandLine(List.of("other"), List.of("-v"))).containsExactly("other", "-v");
    }
}
