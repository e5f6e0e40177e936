package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Patience.await;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.LongWire;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Prints the figures of deltas in docs/downloads.md. It fails if a deployment does, and never because of a figure. */
class DeltaBenchmark {
    private static final String TOMCAT = "org.apache.tomcat:tomcat:%s:tar.gz";

    private final Path folder = Program.newFolder("delta-benchmark");
    private final MarkdownTable table =
            new MarkdownTable(Stream.concat(Stream.of("Update", "Whole", "Slipway", "Share"), Rivals.NAMES.stream())
                    .toArray(String[]::new));

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void bytesOnTheWireForFiles() throws Exception {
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

        try (var site = new FarSite()) {
            for (Releases.Pair pair : pairs) {
                addRow(pair, site.upload(pair));
            }
        }
        table.print();
    }

    @Test
    void bytesOnTheWireForAnImage() throws Exception {
        Releases.Pair layers = Releases.layers();
        try (var site = new FarSite()) {
            addRow(
                    new Releases.Pair(layers.name(), gzipped(layers.before()), gzipped(layers.after())),
                    site.pull(layers));
        }
        table.print();
    }

    /** The delta is not made beforehand. */
    @Test
    void submitToRunningOverAThinLink() throws Exception {
        int port = Program.freePort();
        Releases.Pair tomcat = Releases.fromMaven("Tomcat", TOMCAT, "10.1.40", "10.1.41");
        try (var hub = new Hub();
                Platform platform = Platform.start("thin-link", "--expose", "127.0.0.1:" + port);
                var wire = new LongWire(port, Duration.ofMillis(300), 125_000);
                Worker far = platform.linkThrough(
                        "https://127.0.0.1:" + wire.port(),
                        Map.of("SLIPWAY_JAVA_OPTS", "-Xmx64m", "SLIPWAY_CACHE", ""))) {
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

    private void addRow(Releases.Pair pair, long bytes) throws Exception {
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
}
