package dev.slipway.node.driver.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Listener;
import dev.slipway.node.driver.Sandboxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds in an image and from a Dockerfile. */
class SandboxesTest extends ContainerCase {

    private static final String SECRET = "hush-" + UUID.randomUUID();

    private boolean trusted;

    @Test
    void aCommandGetsItsCheckoutItsCacheAndItsSecretAndNotTheNodesLoopback() throws Exception {
        Path cache = Files.createDirectory(data.resolve("kept"));
        try (var listener = new Listener()) {
            List<String> command = List.of(
                    "sh",
                    "-c",
                    "echo $MODE $TOKEN >made; echo $(id -u) >/root/.cache/user; wget http://198.51.100.2:"
                            + listener.port());

            Optional<Exit> exit = bean(Sandboxes.class)
                    .run(
                            job(),
                            base(Map.of("User", "1000", "Entrypoint", List.of("false"))),
                            command,
                            sources(),
                            Map.of("/root/.cache", cache));

            assertThat(exit).contains(new Exit(1, false));
            assertThat(listener.requests()).isZero();
        }
        assertThat(sources().resolve("made")).hasContent("live " + SECRET);
        assertThat(cache.resolve("user")).hasContent("0");
        assertNothingIsLeft();
    }

    @Test
    void aDockerfileIsBuiltFromPulledImagesAndItsLayersServeTheNextBuild() throws Exception {
        Files.writeString(sources().resolve("page"), "one");
        Path dockerfile = Files.writeString(sources().resolve("Dockerfile"), """
                FROM %s AS tools
                ARG MODE
                RUN --mount=type=secret,id=TOKEN echo installing for $MODE with $(wc -c </run/secrets/TOKEN) bytes | tr a-z A-Z | tee /tmp/tools
                FROM tools
                COPY page /tmp/
                HEALTHCHECK CMD true
                """.formatted(base(Map.of())));

        assertThat(build(dockerfile, "first")).as(this::output).contains(new Exit(0, false));
        Files.writeString(sources().resolve("page"), "two");
        assertThat(build(dockerfile, "second")).contains(new Exit(0, false));

        assertThat(output()).containsOnlyOnce("INSTALLING FOR LIVE WITH 41 BYTES");
        assertThat(Fixtures.filesWith("Healthcheck", data.resolve("second"))).hasSize(1);
        assertThat(Fixtures.contentOf(data.resolve("second/manifest.json")))
                .isNotEqualTo(Fixtures.contentOf(data.resolve("first/manifest.json")));
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RUN wget http://127.0.0.1:%1$d/ || wget http://198.51.100.2:%1$d/",
                "ADD http://127.0.0.1:%d/ /page"
            })
    void aDockerfileDoesNotReachTheNodesLoopback(String instruction) throws Exception {
        try (var listener = new Listener()) {
            Path dockerfile = Files.writeString(
                    sources().resolve("Dockerfile"),
                    "FROM " + base(Map.of()) + "\n" + instruction.formatted(listener.port()));

            assertThat(build(dockerfile, "result")).get().matches(exit -> !exit.succeeded());
            assertThat(output()).contains("refused");
            assertThat(listener.requests()).isZero();
        }
    }

    @Test
    void aStepThatMountsTheSourcesSeesThemAsTheyAreNow() throws Exception {
        trusted = true;
        Path dockerfile = Files.writeString(
                sources().resolve("Dockerfile"),
                "FROM " + base(Map.of()) + "\nRUN --mount=target=/src tr a-z A-Z </src/page");

        for (String page : List.of("first", "second")) {
            Files.writeString(sources().resolve("page"), page + " page\n");
            assertThat(build(dockerfile, page)).as(this::output).contains(new Exit(0, false));
        }

        assertThat(output()).contains("FIRST PAGE", "SECOND PAGE");
    }

    @Test
    void aBuildThatIsCancelledLeavesNothingRunning() throws Exception {
        String marker = "600." + Fixtures.freePort();
        Path dockerfile =
                Files.writeString(sources().resolve("Dockerfile"), "FROM " + base(Map.of()) + "\nRUN sleep " + marker);
        var building = new FutureTask<>(() -> build(dockerfile, "result"));
        var thread = new Thread(building);
        thread.start();
        Fixtures.soon()
                .until(() -> !Fixtures.processesWith("sleep " + marker).isEmpty()
                        || !Fixtures.processesWith("sleep\0" + marker).isEmpty());

        thread.interrupt();

        assertThatThrownBy(building::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(Fixtures.processesWith(marker)).isEmpty();
        assertNothingIsLeft();
    }

    @AfterEach
    void takeBackTheStore() throws Exception {
        if (Files.exists(data.resolve("store"))) {
            driver.reclaim(data.resolve("store"));
        }
    }

    private void assertNothingIsLeft() throws IOException {
        assertThat(Fixtures.processesWith(data.toString())).isEmpty();
        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
        assertThat(Files.readString(Path.of("/proc/mounts"))).doesNotContain(data.toString());
        assertThat(data.resolve("store/storage/secrets").toFile()).doesNotExist();
    }

    private Optional<Exit> build(Path dockerfile, String result) throws Exception {
        return bean(Sandboxes.class).buildImage(job(), sources(), dockerfile, null, data.resolve(result));
    }

    private Sandboxes.Job job() throws IOException {
        Files.createDirectories(workspace.folder());
        return new Sandboxes.Job(
                workspace,
                data.resolve("store"),
                Map.of("MODE", "live"),
                Map.of("TOKEN", SECRET),
                trusted,
                LONG,
                preparation());
    }

    private Path sources() throws IOException {
        return Files.createDirectories(data.resolve("sources"));
    }

    private String base(Map<String, ?> config) throws IOException {
        return registry.tag("base", registry.image(config, Busybox.layer()));
    }
}
