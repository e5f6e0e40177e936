package dev.slipway.system.link;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.LongWire;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A linked node with a small heap, and with a rate at which any of these artifacts would take about a minute. Bundles bring it the first of each. */
class DeltasIT {
    private static final int SIZE = 4 * MIB;

    private static Platform platform;
    private static LongWire wire;
    private static Worker far;
    private static Hub hub;

    private final Path folder = Program.newFolder("deltas");
    private final Environment shop = platform.newEnvironment(hub);
    private final Random random = new Random();

    @BeforeAll
    static void start() throws IOException {
        int port = Program.freePort();
        platform = Platform.start("deltas", "--expose", "127.0.0.1:" + port);
        wire = new LongWire(port, Duration.ZERO);
        far = platform.linkThrough(
                "https://127.0.0.1:" + wire.port(),
                Map.of("SLIPWAY_JAVA_OPTS", "-Xmx64m -Dslipway.node.transfer.rate=48KB", "SLIPWAY_CACHE", ""));
        hub = new Hub();
    }

    @AfterAll
    static void stop() throws IOException {
        hub.close();
        far.close();
        wire.close();
        platform.close();
    }

    @Test
    void aFolderGoesUpAndComesDownAsADeltaAndEveryoneIsToldWhatThatSaved() throws IOException {
        Files.write(site("one").resolve("large"), noise(SIZE / 2));
        try (var laptop = new LongWire(URI.create(platform.api().url()).getPort(), Duration.ZERO, 450 * KIB)) {
            Map<String, String> variables = Map.of(
                    "SLIPWAY_URL",
                    "http://127.0.0.1:" + laptop.port(),
                    "SLIPWAY_TOKEN",
                    platform.connection().required("token").asString(),
                    "SLIPWAY_CACHE",
                    folder.resolve("cache").toString());
            Program.run(variables, "deploy", plan(showing(Map.of("path", "site"))))
                    .succeeded();
            carry(1);
            Path plan = plan(showing(Map.of("path", "site")).on(far));
            platform.cli("deploy", plan).succeeded();
            site("two");
            long uploaded = laptop.carried();
            long downloaded = wire.carried();

            assertThat(Program.run(variables, "deploy", plan, "--dry-run")
                            .succeeded()
                            .output())
                    .containsPattern("Uploaded site \\(\\d+ B of 2.0 MiB, as a delta\\)")
                    .containsPattern("A node on a slow link fetches \\d+ B of 2.0 MiB for web");
            assertThat(platform.cli("deploy", plan).succeeded().output())
                    .containsPattern("Downloading a delta .*: \\d+ bytes of 2.0 MiB")
                    .containsPattern("Fetched \\d+ B of 2.0 MiB, as a delta");

            assertThat(laptop.carried() - uploaded).isLessThan(50 * KIB);
            assertThat(wire.carried() - downloaded).isLessThan(50 * KIB);
        }
        assertThat(platform.cli("logs", shop.name()).output()).contains("page two");
        assertThat(platform.api().get("/actuator/prometheus").text())
                .containsPattern("slipway_gateway_delta_saved_bytes_total\\{direction=\"download\"} [1-9]");
    }

    @Test
    void theGatewayFetchesAUrlForTheNodeEvenWithoutADigestAndVouchesForWhatGnuGzipHasPacked() throws Exception {
        Files.write(site("one").resolve("large"), noise(SIZE));
        HubFile first = hub.serve("site-1.tar.gz", packed());
        shop.deploy(showing(Map.of("url", first.url())));
        carry(1);

        for (String page : List.of("two", "three")) {
            site(page);
            HubFile next = hub.serve("site.tar.gz", packed());
            if (page.equals("three")) {
                assertThatADryRunForeseesADelta(
                        showing(Map.of("url", next.url())).on(far));
            }
            Deployment update = shop.deploy(showing(page.equals("two") ? Map.of("url", next.url()) : next.artifact())
                    .on(far));

            JsonNode instance = shop.instances("web").get(0);
            assertThat(instance.at("/delta/bytes").asInt(SIZE)).as(update::logs).isLessThan(2 * KIB);
            assertThat(instance.path("sha256").asString()).isEqualTo(next.sha256());
            assertThat(next.timesServed()).isLessThan(1.01);
            update.awaitLog("page " + page);
            if (page.equals("two")) {
                // The next base is then a file that has other bytes than its digest says, and is checked anew.
                far.kill();
                far.start();
            }
        }
    }

    @Test
    void aUrlWithoutADigestThatStillHasWhatABundleBroughtForAnotherEnvironmentIsNotFetched() throws Exception {
        Files.write(site("one").resolve("large"), noise(SIZE));
        Workload web = showing(Map.of("url", hub.serve("site.tar.gz", packed()).url()));
        shop.deploy(web);
        carry(1);

        platform.newEnvironment(hub).deploy(web.on(far)).awaitLog("which is in the cache");
    }

    @Test
    void aRebuiltLayerComesAsADeltaWithTheClustersLogin() throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        JsonNode whyNot = platform.api().read("/v1/nodes/" + far.id()).at("/unavailableTypes/container");
        Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
        shop.api().put(shop.path() + "/secrets/hub", Registry.LOGIN);
        byte[] noise = noise(SIZE);
        try (var registry = new Registry()) {
            Registry.Image first = registry.push("1", "page one\n", noise);
            shop.deploy(container(first));
            carry(1);

            Registry.Image second = registry.push("2", "page two\n", noise);
            long served = registry.link().served();

            Deployment update = shop.deploy(container(second).on(far));

            update.awaitLog("page two");
            assertThat(shop.instances("web").get(0).at("/delta/bytes").asInt(SIZE))
                    .as(update::logs)
                    .isLessThan(2 * KIB);
            assertThat(registry.link().served() - served)
                    .as("once, for the gateway")
                    .isLessThan(SIZE + 100 * KIB);

            Registry.Image third = registry.push("3", "page three\n", noise);
            served = registry.link().served();

            assertThatADryRunForeseesADelta(container(third).on(far));

            assertThat(registry.link().served() - served)
                    .as("before the node asks")
                    .isBetween((long) SIZE, SIZE + 100L * KIB);
        } finally {
            shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        }
    }

    @Test
    void aBundleThatIsDamagedOrNoneIsRefusedWithTheCause() throws IOException {
        shop.deploy(new Workload(
                "web",
                Map.of(
                        "lifecycle",
                        "job",
                        "artifact",
                        hub.serve(Builds.zip("1", 20 * KIB)).artifact(),
                        "command",
                        List.of("true"),
                        "node",
                        "local")));
        Path bundle = folder.resolve("shop.bundle");
        platform.cli("bundle", shop.name(), "-o", bundle).succeeded();
        byte[] bytes = Files.readAllBytes(bundle);

        assertThat(platform.cli("bundle", shop.name(), "-o", bundle).refusal()).contains("exists");
        assertThat(load(Files.write(bundle, Arrays.copyOf(bytes, 10 * KIB))).refusal())
                .contains("cut short");
        bytes[10 * KIB]++;
        assertThat(load(Files.write(bundle, bytes)).refusal()).contains("is damaged");
        assertThat(load(Files.writeString(bundle, "notes")).refusal()).contains("a file of another kind");
    }

    private void assertThatADryRunForeseesADelta(Workload workload) throws IOException {
        assertThat(platform.cli("deploy", plan(workload), "--dry-run")
                        .succeeded()
                        .output())
                .containsPattern("A node on a slow link fetches (\\d+ B|1.\\d KiB) of 4.0 MiB for web");
    }

    private Path site(String page) throws IOException {
        Path site = Files.createDirectories(folder.resolve("site"));
        Files.writeString(site.resolve("page"), "page " + page + "\n");
        return site;
    }

    private byte[] packed() throws IOException, InterruptedException {
        Program.system(
                "tar",
                "-czf",
                folder.resolve("site.tar.gz").toString(),
                "-C",
                folder.resolve("site").toString(),
                "large",
                "page");
        return Files.readAllBytes(folder.resolve("site.tar.gz"));
    }

    private Path plan(Workload workload) throws IOException {
        return Files.writeString(folder.resolve(shop.name() + ".json"), Workload.planAsJson(workload));
    }

    private void carry(int version) {
        Path bundle = folder.resolve(version + ".bundle");
        platform.cli("bundle", shop.name(), version, "-o", bundle).succeeded();
        assertThat(load(bundle).succeeded().output()).contains("Loaded version " + version + " of " + shop.name());
    }

    private static Run load(Path bundle) {
        return Program.run(Map.of(), "load-bundle", bundle, "--data", far.data());
    }

    private byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static Workload showing(Map<String, Object> artifact) {
        return new Workload(
                "web",
                Map.of("lifecycle", "job", "artifact", artifact, "command", List.of("cat", "page"), "node", "local"));
    }

    private static Workload container(Registry.Image image) {
        return new Workload(
                "web",
                Map.of(
                        "type",
                        "container",
                        "lifecycle",
                        "job",
                        "artifact",
                        Map.of("image", image.name(), "auth", "hub"),
                        "args",
                        List.of("read page </www/index.html; echo $page"),
                        "node",
                        "local"));
    }
}
