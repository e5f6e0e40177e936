package dev.slipway.system.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@SystemTest
@Order(3)
class FlistsIT {

    private static final long ROOT = 1;
    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";

    @AutoClose
    private final FlistFixture flist = Unchecked.get(FlistFixture::new);

    @Test
    void aProcessGetsTheTreeAndAnUpdateFetchesOnlyItsNewBlocks(Platform platform, Environment shop) throws Exception {
        byte[] data = noise(20 * FlistFixture.BLOCK + 5);
        // Some of it repeats, from further back than some Snappy readers look.
        for (int at = 0; at + 120_000 < data.length; at += 131_072) {
            System.arraycopy(data, at, data, at + 60_000, 5_000);
        }
        long folder = flist.folder(ROOT, "données");
        flist.file(folder, "large", data);
        flist.file(folder, "empty", new byte[0]);
        flist.link(ROOT, "link", "données/large");
        flist.inode(ROOT, "null", 0020666, 0);
        Workload job =
                job("sha256sum link; ls; stat -c 'size %s, mode %a' */empty").withArtifact("follow", shop.name());

        Deployment first = shop.deploy(job);
        first.awaitLog(
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(data)));
        first.awaitLog("size 0, mode 755");
        assertThat(first.events("stage")).containsSubsequence("DOWNLOADING", "VERIFYING", "UNPACKING");
        assertThat(flist.sent).containsExactlyInAnyOrderElementsOf(flist.served.keySet());

        flist.sent.clear();
        flist.file(ROOT, "addition", noise(100));
        String digest =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(flist.content()));
        JsonNode announced = platform.cli("announce", shop.name(), "--flist", flist.url(), "--sha256", digest, "--json")
                .succeeded()
                .json();
        new Deployment(shop.api(), announced.at("/deployments/0/id").asString()).awaitLog("addition");
        assertThat(flist.sent).hasSize(1);
    }

    @Test
    void aContainerHasItAsItsRoot(Platform platform, Environment shop) throws Exception {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        JsonNode whyNot = platform.api().read("/v1/nodes/local").at("/unavailableTypes/container");
        Tools.require(whyNot.isMissingNode(), whyNot.asString(""));
        long bin = flist.folder(ROOT, "bin");
        flist.file(bin, "busybox", Files.readAllBytes(Path.of("/bin/busybox")));
        flist.link(bin, "sh", "/bin/busybox");

        shop.deploy(job("busybox stat -c 'owned by %u' /bin/busybox").with("type", "container"))
                .awaitLog("owned by 1000");

        shop.accepted(shop.api().delete(shop.path())).succeeds();
    }

    @Test
    void eachFaultOfAnFlistOrItsStoreIsNamed(Environment shop) throws Exception {
        flist.file(ROOT, "file", noise(100));
        String path = flist.served.keySet().iterator().next();
        byte[] block = flist.served.remove(path);
        assertThat(shop.submit(job("true")).failsWith("ARTIFACT_NOT_FOUND")).contains("the block", "HTTP 404");

        flist.served.put(path, noise(block.length));
        shop.submit(job("true")).failsWith("CHECKSUM_MISMATCH");
        flist.served.put(path, block);

        flist.sql("update route set url = 'ftp://key:hunter2@127.0.0.1:1/b' || url where url like 'http%'");
        assertThat(shop.submit(job("true")).failsWith("BAD_ARTIFACT"))
                .contains("the kind 'ftp'")
                .doesNotContain("hunter2");
        flist.sql("update route set url = substr(url, instr(url, 'http')) where url like 'ftp%'");

        flist.sql("update inode set size = 99 where name = 'file'");
        assertThat(shop.submit(job("true")).failsWith("BAD_ARTIFACT")).contains("99 bytes", "found 100");
        flist.sql("update inode set name = '..' where name = 'file'");
        assertThat(shop.submit(job("true")).failsWith("BAD_ARTIFACT")).contains("stay inside");

        String page = shop.hub()
                .serve("app.fl", "<html>Log in</html>".getBytes(UTF_8))
                .url();
        assertThat(shop.submit(job("true").withArtifact("flist", page)).failsWith("BAD_ARTIFACT"))
                .contains("expected an flist");
    }

    @Test
    void blocksComeFromRedisFromS3AndFromAFolderThatTheNodeGrants(Platform platform, Environment shop)
            throws Exception {
        Path granted = Program.newFolder("blocks");
        byte[] data = noise(60 * 1024);
        for (int i = 0; i < 60; i++) {
            flist.file(ROOT, "part-" + (100 + i), Arrays.copyOfRange(data, i * 1024, (i + 1) * 1024));
        }
        try (var servers = new BlockServers();
                Worker worker = platform.join(NO_CONTAINERS, "--slipway.node.flist.allowed-dirs=" + granted)) {
            flist.sql("delete from route");
            flist.sql(
                    "insert into route values (0, 79, ?), (80, 159, ?), (160, 255, ?)",
                    servers.redisRoute(),
                    servers.s3Route(),
                    "dir://" + granted);
            for (Map.Entry<String, byte[]> block : flist.served.entrySet()) {
                String id = Path.of(block.getKey()).getFileName().toString();
                if (id.compareTo("50") < 0) {
                    servers.putInRedis(id, block.getValue());
                } else if (id.compareTo("a0") < 0) {
                    servers.putInS3(id, block.getValue());
                } else {
                    Files.write(
                            Files.createDirectories(granted.resolve(id.substring(0, 2)))
                                    .resolve(id),
                            block.getValue());
                }
            }

            assertThat(shop.submit(job("true")).failsWith("ARTIFACT_DENIED")).contains("flist.allowed-dirs");
            shop.deploy(job("cat part-* | sha256sum").on(worker))
                    .awaitLog(HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(data)));

            flist.file(ROOT, "addition", noise(100));
            for (String route : List.of(
                    servers.redisRoute().replace("letmein", "hunter3"),
                    servers.s3Route().replace("hunter2", "hunter3"))) {
                flist.sql("update route set url = ?", route);
                assertThat(shop.submit(job("true").on(worker)).failsWith("ARTIFACT_DENIED"))
                        .doesNotContain("hunter3");
            }
        }
    }

    /** The database was encoded by the capnp tool from 0-fs's schema, and the blocks by xxtea-java and snappy-java. */
    @Test
    void theOlderFormatGetsItsBlocksFromItsRouterOrElseFromTheNodesStore(
            Platform platform, Environment shop, Environment other) throws Exception {
        Path made = Path.of(getClass().getResource("/older-flist").toURI());
        Workload job = Workload.script("web", "./link; cat note; echo has * $(stat -c %a note).")
                .with("lifecycle", "job");

        try (var servers = new BlockServers();
                Stream<Path> blocks = Files.list(made.resolve("blocks"));
                Worker plain =
                        platform.join(NO_CONTAINERS, "--slipway.node.flist.default-store=" + servers.redisRoute())) {
            for (Path block : blocks.toList()) {
                servers.putInRedis(block.getFileName().toString(), Files.readAllBytes(block));
            }
            String router = "pools: {hub: {00:09: %1$s, 10:59: %1$s, 0A:FF: %1$s}}\nlookup: [hub]\n"
                    .formatted("'" + servers.redisRoute() + "'");

            Deployment routed =
                    shop.deploy(job.withArtifact("flist", olderFlist(shop, made, Map.of("router.yaml", router))));
            Deployment unrouted = other.deploy(
                    job.withArtifact("flist", olderFlist(other, made, Map.of())).on(plain));

            for (Deployment each : List.of(routed, unrouted)) {
                each.awaitLog("hello from the older format");
                each.awaitLog("one block, and more.");
                each.awaitLog("has bin link note 640.");
            }
            other.accepted(other.api().delete(other.path())).succeeds();
        }
    }

    @Test
    void eachBlockLeavesItsStoreOnceForAllLinkedNodes(Platform platform, Environment shop) throws Exception {
        flist.file(ROOT, "large", noise(12 * FlistFixture.BLOCK));
        try (Worker one = platform.link(NO_CONTAINERS, "--slipway.node.labels.flists=" + shop.name());
                Worker two = platform.link(NO_CONTAINERS, "--slipway.node.labels.flists=" + shop.name())) {
            shop.deploy(
                    job("true").anywhere().with("replicas", "all").with("nodeLabels", Map.of("flists", shop.name())));

            assertThat(shop.instances("web")).hasSize(2);
            assertThat(flist.sent).containsExactlyInAnyOrderElementsOf(flist.served.keySet());
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }

    @Test
    void havingTheListDoesNotOpenBlocksThatCameWithALogin(Environment shop, Environment other) throws Exception {
        flist.file(ROOT, "file", noise(100));
        flist.storesAskForALogin = true;
        shop.deploy(job("true").withArtifact("flist", flist.url().replace("//", "//ci:hush@")));

        assertThat(other.submit(job("true")).failsWith("ARTIFACT_DENIED")).contains("the block");
    }

    /** Returns its URL. */
    private static String olderFlist(Environment environment, Path made, Map<String, String> more) throws IOException {
        var archive = new ByteArrayOutputStream();
        Map<String, byte[]> files =
                new HashMap<>(Map.of("flistdb.sqlite3", Files.readAllBytes(made.resolve("flistdb.sqlite3"))));
        more.forEach((name, text) -> files.put(name, text.getBytes(UTF_8)));
        try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(archive))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var header = new TarArchiveEntry("./" + file.getKey());
                header.setSize(file.getValue().length);
                tar.putArchiveEntry(header);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return environment
                .hub()
                .serve("older-" + more.size() + ".flist", archive.toByteArray())
                .url();
    }

    private Workload job(String script) {
        return Workload.script("web", script).with("lifecycle", "job").withArtifact("flist", flist.url());
    }

    /** Never the same twice, since all tests share a node's cache. */
    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random().nextBytes(bytes);
        return bytes;
    }
}
