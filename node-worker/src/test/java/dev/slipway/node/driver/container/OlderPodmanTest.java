package dev.slipway.node.driver.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.failure.StepFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OlderPodmanTest {

    @ParameterizedTest
    @CsvSource({"4.3.1, true", "5.3.1, true", "5.3.2, false", "5.10.0-dev, false", "6.0.0, false", "unknown, true"})
    void isToldByItsVersion(String version, boolean older) {
        assertThat(OlderPodman.is(version)).isEqualTo(older);
    }

    @Test
    void secretsPassAndCachesAreLeftOut() throws StepFailure {
        assertThat(OlderPodman.confine("""
                        FROM localhost/base:1
                        run --mount=target=/root/.npm,type=cache --mount=type=secret,id=NPM,required npm ci --mount
                        COPY --from=0 /a /a
                        """)).isEqualTo("""
                        FROM localhost/base:1
                        RUN --mount=type=secret,id=NPM,required npm ci --mount
                        COPY --from=0 /a /a
                        """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RUN --mount=target=/src make",
                "RUN --mount=type=bind,source=a,target=/a make",
                "RUN --mount=type=secret,type=bind,target=/a make",
                "RUN --mount=type=tmpfs,target=$WHERE make",
                "RUN --$OPTION make",
                "RUN\u00a0--mount=target=/src make",
                "RUN \\",
                "ONBUILD RUN make",
                "RUN <<END\nimport os\nEND"
            })
    void whatCouldBeAnotherMountIsRefused(String instruction) {
        assertThatThrownBy(() -> OlderPodman.confine("FROM a\n" + instruction + "\n"))
                .hasMessageContaining("Podman 5.3.2");
    }

    @Test
    void soIsAnImageThatBringsInstructionsOfItsOwn(@TempDir Path folder) throws Exception {
        Path config = folder.resolve("config");
        OlderPodman.requireNoTriggers(
                Files.writeString(config, "{\"config\": {\"OnBuild\": null}, \"x\": {\"OnBuild\": []}}"), "a");

        Files.writeString(config, "{\"config\": {\"onbuild\": [\"RUN make\"], \"onbuild\": []}}");

        assertThatThrownBy(() -> OlderPodman.requireNoTriggers(config, "a")).hasMessageContaining("an ONBUILD in a");
    }
}
