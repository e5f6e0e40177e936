package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Patience.await;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.LongWire;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Prints the figures of deltas in docs/downloads.md. It fails if a deployment does, and never because of a figure. */
class DeltaBenchmark {
    private static final String TOMCAT = "org.apache.tomcat:tomcat:%s:tar.gz";
    private static final Map<String, String> SMALL_HEAP = Map.of("SLIPWAY_JAVA_OPTS", "-Xmx64m", "SLIPWAY_CACHE", "");

    private final int port = Program.freePort();
    private final Path folder = Program.newFolder("delta-benchmark");

    /** The node is held to 512 KiB a second, and so asks for deltas. Bundles bring it the earlier releases. */
    @Test
    void bytesOnTheWire() throws Exception {
        List<Releases.Pair> pairs = List.of(
                Releases.fromMaven("Tomcat, tar.gz,", TOMCAT, "10.1.40", "10.1.41"),
                Releases.fromMaven(
                        "WireMock standalone", "org.wiremock:wiremock-standalone:%s:jar", "3.13.0", "3.13.1"),
                Releases.springBoot(),
                Releases.disks(),
                Releases.unrelated(),
                Releases.libcrypto(),
                Releases.fromDebian("postgresql-15"),
                Releases.fromMaven("Maven, zip,", "org.apache.maven:apache-maven:%s:zip:bin", "3.9.8", "3.9.9"),
                Releases.fromMaven("Jetty, tar.gz,", "org.eclipse.jetty:jetty-home:%s:tar.gz", "12.0.20", "12.0.21"),
                Releases.fromMaven(
                        "ActiveMQ console, WAR,", "org.apache.activemq:activemq-web-console:%s:war", "6.1.5", "6.1.6"),
                Releases.fromMaven(
                        "OpenAPI Generator, JAR,", "org.openapitools:openapi-generator-cli:%s:jar", "7.12.0", "7.13.0"),
                Releases.fromDebian("libpython3.11-stdlib"));
        Releases.Pair layers = Releases.layers();
        var table =
                new MarkdownTable(Stream.concat(Stream.of("Update", "Whole", "Slipway", "Share"), Rivals.NAMES.stream())
                        .toArray(String[]::new));
        Map<String, String> capped = new HashMap<>(SMALL_HEAP);
        capped.merge("SLIPWAY_JAVA_OPTS", " -Dslipway.node.transfer.rate=512KB", String::concat);
        try (var hub = new Hub();
                Platform platform = Platform.start("deltas", "--expose", "127.0.0.1:" + port);
                var wire = new LongWire(port, Duration.ZERO);
                Worker far = platform.linkThrough("https://127.0.0.1:" + wire.port(), capped)) {
            for (Releases.Pair pair : pairs) {
                addRow(table, pair, upload(pair, platform, platform.newEnvironment(hub), far, wire));
            }
            long pulled = image(layers, platform, platform.newEnvironment(hub), far, wire);
            addRow(table, new Releases.Pair(layers.name(), gzipped(layers.before()), gzipped(layers.after())), pulled);
        } finally {
            table.print();
        }
    }

    /** The delta is not made beforehand. */
    @Test
    void submitToRunningOverAThinLink() throws Exception {
        Releases.Pair tomcat = Releases.fromMaven("Tomcat", TOMCAT, "10.1.40", "10.1.41");
        try (var hub = new Hub();
                Platform platform = Platform.start("thin-link", "--expose", "127.0.0.1:" + port);
                var wire = new LongWire(port, Duration.ofMillis(300), 125_000);
                Worker far = platform.linkThrough("https://127.0.0.1:" + wire.port(), SMALL_HEAP)) {
            Environment shop = platform.newEnvironment(hub);
            List<Double> seconds = new ArrayList<>();
            for (Path release : List.of(tomcat.before(), tomcat.after())) {
                String blob = "sha256:" + Rivals.output("sha256sum " + release).substring(0, 64);
                platform.api()
                        .put("/v1/blobs/" + blob, Files.readAllBytes(release))
                        .expect(201);
                var web = new Workload(
                        "web",
                        Map.of(
                                "artifact",
                                Map.of("blob", blob, "strip", 1),
                                "ports",
                                Map.of("http", Map.of()),
                                "health",
                                Map.of("http", "/"),
                                "update",
                                Map.of("grace", "0s"),
                                "command",
                                List.of(
                                        "sh",
                                        "-c",
                                        "sed -i \"s/8080/$PORT_HTTP/; s/8005/-1/\" conf/server.xml; exec bin/catalina.sh run")));
                long began = System.nanoTime();
                Deployment deployment = shop.submit(web.on(far));
                await("it runs")
                        .pollInterval(Duration.ofMillis(50))
                        .until(() -> deployment.events("stage").contains("RUNNING"));
                seconds.add((System.nanoTime() - began) / 1e9);
                System.out.println(
                        deployment.succeeds().logs().lines().limit(14).collect(Collectors.joining("\n")));
            }
            new MarkdownTable("Submit to running", "Whole", "Delta", "Times sooner")
                    .row(
                            "Tomcat at 1 Mbit/s and 300 ms",
                            MarkdownTable.figure(seconds.get(0), "s"),
                            MarkdownTable.figure(seconds.get(1), "s"),
                            MarkdownTable.figure(seconds.get(0) / seconds.get(1)))
                    .print();
        }
    }

    private long upload(Releases.Pair pair, Platform platform, Environment shop, Worker far, LongWire wire)
            throws Exception {
        Workload before = job(Map.of("path", pair.before().toString()));
        platform.cli("deploy", plan(shop, before)).succeeded();
        load(bundle(platform, shop, 1), far);
        platform.cli("deploy", plan(shop, before.on(far))).succeeded();
        Path update = plan(shop, job(Map.of("path", pair.after().toString())).on(far));
        await("the delta is made")
                .until(() -> !platform.cli("deploy", update, "--dry-run")
                        .succeeded()
                        .output()
                        .contains("still being made"));
        long carried = wire.carried();
        platform.cli("deploy", update).succeeded();
        long bytes = wire.carried() - carried;
        shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        return bytes;
    }

    /** Two bundles have the gateway fetch both images first, so that all that the registry then serves goes to the node. */
    private long image(Releases.Pair layers, Platform platform, Environment shop, Worker far, LongWire wire)
            throws Exception {
        try (var registry = new Registry()) {
            registry.compressAt(6);
            shop.api().put(shop.path() + "/secrets/hub", Registry.LOGIN);
            List<Workload> versions = new ArrayList<>();
            for (Path layer : List.of(layers.before(), layers.after())) {
                Registry.Image image = registry.push("v" + versions.size(), Files.readAllBytes(layer));
                versions.add(job(Map.of("image", image.name(), "auth", "hub"))
                        .with("type", "container")
                        .with("command", List.of("/bin/sh", "-c", ":")));
                shop.deploy(versions.get(versions.size() - 1));
            }
            load(bundle(platform, shop, 1), far);
            bundle(platform, shop, 2);
            shop.deploy(versions.get(0).on(far));
            long carried = wire.carried() + registry.link().served();
            shop.deploy(versions.get(1).on(far));
            long bytes = wire.carried() + registry.link().served() - carried;
            shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
            return bytes;
        }
    }

    private static void addRow(MarkdownTable table, Releases.Pair pair, long bytes) throws Exception {
        long whole = Files.size(pair.after());
        Stream<String> own = Stream.of(
                pair.name(), MarkdownTable.figure(whole / 1e6, "MB"), MarkdownTable.figure(bytes / 1e3, "kB"));
        Stream<Long> shares = Stream.concat(Stream.of(bytes), Rivals.bytesFor(pair.before(), pair.after()).stream());
        table.row(Stream.concat(
                        own,
                        shares.map(each -> String.format(
                                Locale.ROOT, each * 100 < whole ? "%.2f%%" : "%.1f%%", 100.0 * each / whole)))
                .toArray(String[]::new));
    }

    private Path gzipped(Path tar) throws Exception {
        Path file = Files.createTempFile(folder, "layer", ".tar.gz");
        Rivals.output("gzip -nc -6 <%s >%s".formatted(tar, file));
        return file;
    }

    private Path bundle(Platform platform, Environment shop, int version) {
        Path bundle = folder.resolve(shop.name() + "-" + version + ".bundle");
        platform.cli("bundle", shop.name(), version, "-o", bundle).succeeded();
        return bundle;
    }

    private static void load(Path bundle, Worker far) throws IOException {
        Program.run(Map.of(), "load-bundle", bundle, "--data", far.data()).succeeded();
        Files.delete(bundle);
        await("the node has taken it")
                .until(() -> far.data().resolve("cache/arrivals").toFile().list().length == 0);
    }

    private Path plan(Environment shop, Workload workload) throws IOException {
        return Files.writeString(folder.resolve(shop.name() + ".json"), Workload.planAsJson(workload));
    }

    private static Workload job(Map<String, Object> artifact) {
        return new Workload(
                "web", Map.of("lifecycle", "job", "artifact", artifact, "command", List.of("true"), "node", "local"));
    }
}
