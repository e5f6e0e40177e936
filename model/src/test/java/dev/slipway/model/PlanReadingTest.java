package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Job;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.wire.AvroBytes;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanReadingTest {

    private static final String PLAN = """
            environment: shop
            workloads:
              web:
                command: [bin/shop, --port, "${PORT_HTTP}"]
                env:
                  GREETING: Grüße
                files:
                  conf/shop.ini: |
                    pool = 4
                    debug = no
                ports: {http: {}}
                replicas: 2
            """;

    @Test
    void everyFieldReachesTheWorkload() {
        Workload web = Plans.valid("""
                workloads:
                  web:
                    artifact:
                      url: https://me:pw@builds.example/shop%201.4+b.tar.gz?sig=a|b
                      sha256: sha256:DIGEST
                      mirrors: [https://eu.example/shop.tar.gz?a=1]
                      auth: hub-login
                      strip: 1
                      follow: shop-web
                    command: [bin/shop]
                    args: [--verbose]
                    secrets: {DB_PASSWORD: shop-db}
                    ports: {http: {published: 8080}, admin: }
                    health: {http: /healthz, startTimeout: 1h30m}
                    volumes: {data: /var/lib/shop}
                    resources: {cpu: 0.5, memory: 256Mi}
                    replicas: all
                    nodeLabels: {region: eu}
                    dependsOn: [db, cache, db]
                    update: {batch: 1, grace: 500ms, settle: 1m}
                    stallTimeout: 90s
                    stopTimeout: 0
                  db: {command: [db]}
                  cache: {command: [cache]}
                """.replace("DIGEST", Plans.DIGEST.toUpperCase(Locale.ROOT)))
                .getWorkloads()
                .get(0);

        Source source = new Source(
                SourceKind.URL,
                "https://me:pw@builds.example/shop%201.4+b.tar.gz?sig=a|b",
                Plans.DIGEST,
                List.of("https://eu.example/shop.tar.gz?a=1"),
                "shop 1.4+b.tar.gz",
                null,
                null,
                PinState.CONFIRMED,
                null);
        assertThat(web)
                .isEqualTo(new Workload(
                        "web",
                        WorkloadType.PROCESS,
                        Lifecycle.SERVICE,
                        new Artifact(source, "hub-login", 1, "shop-web", null),
                        List.of("bin/shop"),
                        List.of("--verbose"),
                        Map.of(),
                        Map.of(),
                        Map.of("DB_PASSWORD", "shop-db"),
                        Map.of(
                                "http",
                                new Port(8080, null, Protocol.TCP, null),
                                "admin",
                                new Port(null, null, Protocol.TCP, null)),
                        new HealthCheck(
                                CheckKind.HTTP,
                                "http",
                                "/healthz",
                                5_400_000L,
                                0L,
                                false,
                                Map.of(),
                                List.of(),
                                null,
                                null,
                                null),
                        Map.of("data", "/var/lib/shop"),
                        new Resources(500L, 256L << 20),
                        1,
                        true,
                        null,
                        Map.of("region", "eu"),
                        List.of("cache", "db"),
                        new Update(1, 500L, 60_000L, 30_000L, null, List.of(), 0, 0),
                        90_000L,
                        0L,
                        null,
                        Map.of(),
                        null,
                        Map.of(),
                        List.of(),
                        null,
                        null,
                        Job.newBuilder().build(),
                        null));
    }

    @Test
    void whatIsLeftOutHasTheDefaultOfTheSchema() {
        AvroBytes.trustGeneratedClasses();

        assertThat(Plans.web("command: [app]"))
                .isEqualTo(Workload.newBuilder()
                        .setName("web")
                        .setCommand(List.of("app"))
                        .build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "010", "1.10", "22:22", "null", "~", "1e3", "0x1F", "2024-01-01", "TRUE"})
    void scalarsArriveAsTyped(String typed) {
        Workload web = Plans.web("command: [app, X], args: [X], env: {A: X}".replace("X", typed));

        assertThat(List.of(
                        web.getCommand().get(1),
                        web.getArgs().get(0),
                        web.getEnv().get("A")))
                .containsOnly(typed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
    void utf16WithoutItsMarkIsNamed(String charset) {
        assertThatExceptionOfType(UnreadablePlanException.class)
                .isThrownBy(
                        () -> Plans.PARSER.plan(PLAN.getBytes(Charset.forName(charset)), Map.of(), Plans.AS_WRITTEN))
                .withMessageContaining("UTF-16 without a byte order mark");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aPlanReadsTheSameAsWindowsSavesIt(String charset) {
        byte[] saved = ("\uFEFF" + PLAN.replace("\n", "\r\n")).getBytes(Charset.forName(charset));

        Parsed<Plan> parsed = Plans.PARSER.plan(saved, Map.of(), Plans.AS_WRITTEN);

        assertThat(parsed.faults()).isEmpty();
        assertThat(parsed.value()).isEqualTo(Plans.valid(PLAN));
    }

    @Test
    void aWorkloadMayPublishOneNumberForBothProtocols() {
        Plan plan = Plans.valid(
                "workloads: {dns: {command: [a], ports: {a: {published: 53}, b: {published: 53, protocol: udp}}}}");

        assertThat(plan.getWorkloads().get(0).getPorts().get("b")).isEqualTo(new Port(53, null, Protocol.UDP, null));
        assertThat(Plans.valid(PlanWriter.toJson(plan).toString())).isEqualTo(plan);
    }

    @Test
    void windows1252IsNamedWithTheLineThatShowsIt() {
        assertThatExceptionOfType(UnreadablePlanException.class)
                .isThrownBy(() ->
                        Plans.PARSER.plan(PLAN.getBytes(Charset.forName("windows-1252")), Map.of(), Plans.AS_WRITTEN))
                .withMessageContaining("Windows-1252")
                .satisfies(e -> assertThat(e.faults().get(0).line()).isEqualTo(6));
    }

    @Test
    void jsonMayBeIndentedWithTabsAndKeepsItsNumbersAsTyped() {
        Plan plan = Plans.valid(
                "{\n\t\"workloads\": {\n\t\t\"web\": {\"command\": [\"bin\\/app\", 1.10], \"node\": null}\n\t}\n}");

        assertThat(plan.getWorkloads()).containsExactly(Plans.web("command: [bin/app, '1.10']"));
    }

    @Test
    void aWorkloadsOwnKeysWinOverMergedOnesAndEarlierMergesOverLater() {
        Plan plan = Plans.valid("""
                x-small: &small {replicas: 1, node: a}
                x-base: &base {command: [app], replicas: 9, node: b}
                workloads:
                  web:
                    replicas: 3
                    <<: [*small, *base]
                """);

        assertThat(plan.getWorkloads()).containsExactly(Plans.web("command: [app], replicas: 3, node: a"));
    }

    @Test
    void straySpacesQuotedNumbersAndLetterCaseChangeNothing() {
        assertThat(
                        Plans.web(
                                "command: [app], type: ' Process', lifecycle: JOB, replicas: ' 2 ', 'node ': 'a ', stopTimeout: 1M 30S"))
                .isEqualTo(Plans.web("command: [app], lifecycle: job, replicas: 2, node: a, stopTimeout: 90s"));
    }

    @Test
    void numbersMayBeWrittenAsProgramsWriteThem() {
        assertThat(Plans.web("command: [app], replicas: 2.0E1, resources: {cpu: 3.0000000000000004e-1}"))
                .isEqualTo(Plans.web("command: [app], replicas: 20, resources: {cpu: 300m}"));
    }

    @ParameterizedTest
    @CsvSource({
        "256Mi,268435456",
        "256MiB,268435456",
        "256M,256000000",
        "256 mb,256000000",
        "1.5Gi,1610612736",
        "2000001,2000001"
    })
    void sizesAreBinaryOrDecimalByTheirUnit(String typed, long bytes) {
        assertThat(Plans.web("command: [app], resources: {memory: " + typed + "}")
                        .getResources()
                        .getMemoryBytes())
                .isEqualTo(bytes);
    }

    @Test
    void anUploadedPathBecomesABlobThatKeepsItsFileName() {
        byte[] body = "artifact: {path: target/shop.jar}".getBytes(UTF_8);

        Parsed<Workload> parsed = Plans.PARSER.workload("web", body, Map.of("target/shop.jar", Plans.DIGEST), Map.of());

        assertThat(parsed.faults()).isEmpty();
        assertThat(parsed.value().getArtifact().getSource())
                .isEqualTo(new Source(
                        SourceKind.BLOB,
                        "sha256:" + Plans.DIGEST,
                        Plans.DIGEST,
                        List.of(),
                        "shop.jar",
                        null,
                        null,
                        PinState.CONFIRMED,
                        null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/", "/a/..", "/%2e%2e", "/a%2Fb", "/a%00", "?file=/x"})
    void aUrlWithoutASafeLastSegmentGivesThePlainFileName(String rest) {
        assertThat(Plans.web("artifact: {url: 'http://hub" + rest + "'}")
                        .getArtifact()
                        .getSource()
                        .getFileName())
                .isEqualTo("artifact");
    }

    @Test
    void anImageWithADigestIsPinned() {
        Workload web =
                Plans.web("type: container, artifact: {image: 'hub:5000/shop/web:1.4@sha256:" + Plans.DIGEST + "'}");

        assertThat(web.getArtifact().getSource().getKind()).isEqualTo(SourceKind.IMAGE);
        assertThat(web.getArtifact().getSource().getSha256()).isEqualTo(Plans.DIGEST);
    }

    @Test
    void anAnnouncementIsASourceWithItsDigestAndABuildNumber() {
        String body = "{url: http://hub/shop.zip, sequence: '17'";

        Parsed<Announcement> pinned =
                Plans.PARSER.announcement("shop", (body + ", sha256: " + Plans.DIGEST + "}").getBytes(UTF_8), Map.of());
        Parsed<Announcement> unpinned = Plans.PARSER.announcement("shop", (body + "}").getBytes(UTF_8), Map.of());

        assertThat(pinned.faults()).isEmpty();
        assertThat(pinned.value())
                .isEqualTo(new Announcement(
                        "shop",
                        new Source(
                                SourceKind.URL,
                                "http://hub/shop.zip",
                                Plans.DIGEST,
                                List.of(),
                                "shop.zip",
                                null,
                                null,
                                PinState.CONFIRMED,
                                null),
                        17L,
                        null,
                        null));
        assertThat(unpinned.faults()).extracting(Fault::path).containsExactly("sha256");
    }
}
