package dev.slipway.node.driver.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DockerfileTest {

    @TempDir
    Path folder;

    private final List<String> pulled = new ArrayList<>();

    @Test
    void eachImageIsFoundHoweverItIsNamedAndNoStageIsTakenForOne() throws Exception {
        String text = """
                \uFEFF# syntax=docker/dockerfile:1
                ARG VERSION=20 FLAVOUR="-slim"
                ARG BASE=node:${VERSION}$FLAVOUR
                from --platform=$BUILDPLATFORM \\
                  # the tools
                  ${BASE} as Build
                RUN --mount=type=bind,from=tools:1,target=/t echo --from=nothing
                FROM ${REGISTRY:-registry.example}/nginx@sha256:ab
                COPY --from=build /a /a
                COPY --chown=1 --from=0 /b /b
                COPY --from=composer:2 /c /c
                """.replace("\n", "\r\n");

        String localised = localise(text, null, Map.of("VERSION", "22"));

        assertThat(pulled)
                .containsExactlyInAnyOrder("node:22-slim", "tools:1", "registry.example/nginx@sha256:ab", "composer:2");
        assertThat(localised)
                .contains(
                        "<node:22-slim> as Build",
                        "from=<tools:1>,target=/t echo --from=nothing",
                        "--from=build /a",
                        "--from=0 /b",
                        "--from=<composer:2> /c");
    }

    @Test
    void onlyWhatTheTargetNeedsIsPulledAndAHereDocumentIsText() throws Exception {
        String text = """
                FROM python AS base
                RUN <<'END' python3
                from os import path

                # kept
                END
                FROM tester AS test
                FROM scratch AS empty
                FROM base AS live
                FROM debugger
                """;

        assertThat(localise(text, "LIVE", Map.of())).contains("from os import path\n\n# kept\nEND\n");
        assertThat(pulled).containsExactly("python");
        assertThatThrownBy(() -> localise(text, "prod", Map.of())).hasMessageContaining("the stage prod");
        assertThatThrownBy(() -> localise("<html>", null, Map.of())).hasMessageContaining("a FROM");
    }

    private String localise(String text, String target, Map<String, String> arguments) throws Exception {
        return new Dockerfile(Files.writeString(folder.resolve("Dockerfile"), text), arguments)
                .localised(target, image -> {
                    pulled.add(image);
                    return "<" + image + ">";
                });
    }
}
