package dev.slipway.system.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A machine with nothing but Java, curl and tar joins with the archive that a gateway serves. */
@SystemTest
@Order(2)
class NodeArchiveIT {

    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";
    private static final long MOST_BYTES = 65L * Builds.MIB;

    private static final Path MACHINE = Program.newFolder("bare");
    private static final Path HOME = MACHINE.resolve("slipway-node");
    private static final int MONITOR_PORT = Program.freePort();

    private static Platform platform;
    private static Run node;

    @BeforeAll
    static void join() {
        Tools.find("curl");
        platform = Platform.start("archive", "--expose", "127.0.0.1:" + Program.freePort(), NO_CONTAINERS);
        JsonNode invite = platform.invite(Map.of("id", "bare", "allowProcesses", true));
        node = shell(("curl -fk --pinnedpubkey %1$s %2$s/node.tar.gz | tar xz"
                        + " && slipway-node/bin/slipway node --join %2$s --invite %3$s --data data %4$s"
                        + " --slipway.node.monitor.host=127.0.0.1 --slipway.node.monitor.port=%5$d")
                .formatted(
                        invite.required("curlPin").asString(),
                        invite.required("url").asString(),
                        invite.required("token").asString(),
                        NO_CONTAINERS,
                        MONITOR_PORT));
        node.awaitOutput("Node bare is online");
    }

    @AfterAll
    static void stop() {
        if (node != null) {
            // The shell, the worker and its workloads.
            ProcessHandle.of(node.pid()).stream()
                    .flatMap(ProcessHandle::descendants)
                    .forEach(ProcessHandle::destroyForcibly);
            node.kill();
        }
        platform.close();
    }

    @Test
    void theNodeRunsADeploymentAndServesItsMetrics(Hub hub) {
        Environment shop = platform.newEnvironment(hub);
        try {
            shop.deploy(shop.app("web", "on a bare machine").with("node", "bare"));

            assertThat(shop.ask("web").release()).isEqualTo("on a bare machine");
            assertThat(Api.at("127.0.0.1:" + MONITOR_PORT)
                            .get("/actuator/prometheus")
                            .expect(200)
                            .text())
                    .contains("jvm_memory_used_bytes");
        } finally {
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }

    @Test
    void itIsSmallAndHasNeitherKafkaNorTheOtherServices() {
        assertThat(HOME.resolve("lib").toFile().list())
                .containsExactlyInAnyOrder("client", "proxy", "server", "tomcat");
        assertThat(HOME.resolve("lib/server").toFile().list())
                .anyMatch(jar -> jar.startsWith("slipway-node-worker"))
                .noneMatch(jar -> jar.matches(".*(kafka|scala|spring-cloud|rocksdb|gateway|orchestrator|embedded).*"));

        Reply end = new Api(platform.api().url())
                .withHeader("Range", "bytes=-10")
                .get("/node.tar.gz")
                .expect(206);
        assertThat(Long.parseLong(end.header("Content-Range").replaceFirst(".*/", "")))
                .isBetween((long) Builds.MIB, MOST_BYTES);
    }

    @Test
    void onlyTheWorkersKafkaPackageNamesAClassThatItLacks() throws IOException {
        List<Path> jars = jars();
        List<String> arguments = new ArrayList<>(List.of("--multi-release", "17", "-verbose:class", "-cp"));
        arguments.add(jars.stream().map(Path::toString).collect(Collectors.joining(":")));
        jars.stream()
                .map(Path::toString)
                .filter(jar -> jar.matches(".*/slipway-(node-worker|telemetry|trust)-[^/]*"))
                .forEach(arguments::add);
        // Else jdeps takes the libraries that describe a module for modules, and asks for all that these require.
        arguments.add(0, "--ignore-missing-deps");
        var report = new StringWriter();
        var out = new PrintWriter(report, true);

        int exitCode = ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, arguments.toArray(String[]::new));

        assertThat(exitCode).as(report::toString).isZero();
        assertThat(report.toString().lines().map(String::strip))
                .filteredOn(line -> line.startsWith("dev.slipway.") && line.endsWith("not found"))
                .isNotEmpty()
                .allMatch(line -> line.startsWith("dev.slipway.node.kafka."));
    }

    @Test
    void theLibrariesThatItHasInPartStillWork() throws Exception {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars()) {
            urls.add(jar.toUri().toURL());
        }
        try (var archive = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object blake = archive.loadClass("org.bouncycastle.crypto.digests.Blake2bDigest")
                    .getConstructor(int.class)
                    .newInstance(128);
            assertThat(blake.getClass()
                            .getMethod("doFinal", byte[].class, int.class)
                            .invoke(blake, new byte[16], 0))
                    .isEqualTo(16);

            assertThat(archive.loadClass("com.github.luben.zstd.Zstd")
                            .getMethod("compress", byte[].class)
                            .invoke(null, new byte[100]))
                    .isInstanceOfSatisfying(
                            byte[].class, packed -> assertThat(packed).hasSizeBetween(1, 99));

            var sqlite = (Driver)
                    archive.loadClass("org.sqlite.JDBC").getConstructor().newInstance();
            try (var database = sqlite.connect("jdbc:sqlite::memory:", new Properties())) {
                assertThat(database.isValid(0)).isTrue();
            }
        }
    }

    @Test
    void theClientAndTheNodesOwnCommandsRunFromItAndOtherServersSayWhyNot() throws IOException {
        assertThat(slipway("nodes --data '" + platform.data() + "'").succeeded().output())
                .contains("bare");
        assertThat(slipway("doctor " + NO_CONTAINERS).succeeded().output()).containsPattern("process +yes");
        Files.createFile(Files.createDirectory(MACHINE.resolve("former")).resolve("worker.lock"));
        assertThat(slipway("leave-cluster former").succeeded().output()).contains("will join");

        for (String command : List.of("up", "gateway", "node --data direct")) {
            assertThat(slipway(command).refusal()).contains("needs the full archive");
        }
    }

    private static List<Path> jars() throws IOException {
        try (Stream<Path> files = Files.walk(HOME.resolve("lib"))) {
            return files.filter(file -> Files.isRegularFile(file) && !file.startsWith(HOME.resolve("lib/tomcat")))
                    .toList();
        }
    }

    private static Run slipway(String arguments) {
        return shell("slipway-node/bin/slipway " + arguments).awaitExit();
    }

    private static Run shell(String line) {
        ProcessBuilder command = Program.command(Map.of("SLIPWAY_CACHE", "", "no_proxy", "127.0.0.1"), List.of())
                .command("sh", "-c", line)
                .directory(MACHINE.toFile());
        return Run.of(command, Unchecked.get(() -> Files.createTempFile(MACHINE, "output-", ".txt")));
    }
}
