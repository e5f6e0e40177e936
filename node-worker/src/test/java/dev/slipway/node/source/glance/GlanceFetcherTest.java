package dev.slipway.node.source.glance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.source.QuietFetchContext;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Against a stand-in, for what a real Glance on a file store never does. OpenStackIT has the real one. */
class GlanceFetcherTest {

    private static final String ID = "0f8fad5b-d9cb-469f-a165-70867728950e";

    private final byte[] content = new byte[3 << 20];
    private final List<String> logins = new CopyOnWriteArrayList<>();
    private final AtomicInteger downloads = new AtomicInteger();
    private final AnnotationConfigApplicationContext node = new AnnotationConfigApplicationContext();

    @TempDir
    Path data;

    private HttpServer cloud;
    private volatile String hashes = "\"os_hash_algo\": null, \"os_hash_value\": null, \"checksum\": null";
    private volatile int dataStatus = 200;
    private volatile String validToken = "token-1";

    @BeforeEach
    void start() throws IOException {
        AvroBytes.trustGeneratedClasses();
        new Random(1).nextBytes(content);
        cloud = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        cloud.createContext("/", this::answer);
        cloud.start();
        clouds("{auth_type: none, auth: {endpoint: '%s/v2/'}}");
        node.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "test",
                        Map.of(
                                "slipway.node.data-dir",
                                data.toString(),
                                "slipway.node.openstack.cloud",
                                "ours",
                                "slipway.node.openstack.environments",
                                "shop,other",
                                "slipway.node.openstack.clouds-file",
                                data.resolve("clouds.yaml").toString())));
        node.register(TransferConfiguration.class, Clouds.class, GlanceFetcher.class);
        node.refresh();
    }

    @AfterEach
    void stop() {
        node.close();
        cloud.stop(0);
    }

    @Test
    void anImageWithoutAHashComesAsOneStreamWhereRangesAreRefusedAndOnlyOnce() throws Exception {
        assertThat(fetch()).isEqualTo(content);
        assertThat(fetch()).isEqualTo(content);

        assertThat(downloads).hasValue(1);
    }

    @Test
    void anEnvironmentThatIsNotGrantedTheCloudGetsNoImageAlsoFromTheCache() throws Exception {
        fetch();

        StepFailure refusal =
                assertThrows(StepFailure.class, () -> fetch(pinned(ID, ID, PinState.UNCONFIRMED), "stranger"));

        assertThat(refusal.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
        assertThat(refusal).hasMessageContaining("slipway.node.openstack.environments");
    }

    @Test
    void aWrongHashFailsAndItsBytesAreNotUsedAgain() throws Exception {
        hashes = "\"os_hash_algo\": \"sha512\", \"os_hash_value\": \"" + hash("SHA-512") + "\"";
        content[0]++;
        assertThat(failure().code()).isEqualTo(ErrorCode.CHECKSUM_MISMATCH);

        content[0]--;
        assertThat(fetch()).isEqualTo(content);
    }

    @Test
    void aDigestAloneDoesNotOpenAnImageThatAnotherEnvironmentHasCached() throws Exception {
        fetch();
        Source named = pinned("11111111-2222-3333-4444-555555555555", null, PinState.UNCONFIRMED);

        assertThat(assertThrows(StepFailure.class, () -> fetch(named, "other")).code())
                .isEqualTo(ErrorCode.ARTIFACT_NOT_FOUND);
        assertThat(fetch(pinned(ID, ID, PinState.UNCONFIRMED), "other")).isEqualTo(content);
        assertThat(downloads).hasValue(1);
    }

    @Test
    void whatTheEnvironmentHasHadNeedsNoCloud() throws Exception {
        fetch();
        cloud.stop(0);

        assertThat(fetch(pinned(ID, ID, PinState.UNCONFIRMED), "shop")).isEqualTo(content);
        assertThat(fetch(pinned("renamed", ID, PinState.CONFIRMED), "shop")).isEqualTo(content);
    }

    @Test
    void aNewNameMustStandForTheOldRevision() throws Exception {
        fetch();
        Source edited = pinned(ID, "11111111-2222-3333-4444-555555555555", PinState.STALE_REVISION);

        assertThat(assertThrows(StepFailure.class, () -> fetch(edited, "shop")).code())
                .isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void anOlderImageIsHeldToItsMd5() throws Exception {
        hashes = "\"os_hash_value\": null, \"checksum\": \"" + hash("MD5") + "\"";
        content[0]++;

        assertThat(failure()).hasMessageContaining("MD5");
    }

    @Test
    void noDataIsNotAnEmptyImage() {
        dataStatus = 204;

        assertThat(failure())
                .hasMessageContaining("no data")
                .extracting("code")
                .isEqualTo(ErrorCode.ARTIFACT_NOT_FOUND);
    }

    @Test
    void aTokenThatHasExpiredIsRenewedWithTheSecretFromSecureYaml() throws Exception {
        clouds("{auth: {auth_url: '%s', application_credential_id: app}, interface: internal}");
        Files.writeString(data.resolve("secure.yaml"), "clouds: {ours: {auth: {application_credential_secret: 0123}}}");
        validToken = "token-2";

        assertThat(fetch()).isEqualTo(content);

        assertThat(logins)
                .hasSize(2)
                .allSatisfy(login -> assertThat(login).contains("\"secret\":\"0123\"", "\"id\":\"app\""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {auth_type: v3oidcpassword}                     | 'v3oidcpassword'
            {auth: {password: hunter2}}                     | auth_url
            {auth_type: none, verify: false}                | give it a cacert
            {auth_type: none, cacert: /no/such/file}        | cacert
            {auth_type: none}                               | image_endpoint_override
            {auth: {password: "hunter2}                     | cannot be read at line
            """)
    void aCloudThatCannotBeUsedSaysWhyAndQuotesNoPassword(String entry, String reason) throws IOException {
        clouds(entry);

        assertThat(failure()).hasMessageContaining(reason).hasMessageNotContaining("hunter2");
    }

    private void clouds(String entry) throws IOException {
        Files.writeString(data.resolve("clouds.yaml"), "clouds:\n  ours: " + entry.replace("%s", url()));
    }

    private String url() {
        return "http://127.0.0.1:" + cloud.getAddress().getPort();
    }

    private String hash(String algorithm) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(content));
    }

    private byte[] fetch() throws Exception {
        return fetch(
                Source.newBuilder().setKind(SourceKind.GLANCE).setLocation(ID).build(), "shop");
    }

    private Source pinned(String name, String revision, PinState state) throws NoSuchAlgorithmException {
        return Source.newBuilder()
                .setKind(SourceKind.GLANCE)
                .setLocation(name)
                .setSha256(hash("SHA-256"))
                .setRevision(revision)
                .setPinState(state)
                .build();
    }

    private byte[] fetch(Source source, String environment) throws Exception {
        try (CachedArtifact image = node.getBean(GlanceFetcher.class)
                .fetch(source, new QuietFetchContext(node.getBean(Transfers.class), data, environment))) {
            return Files.readAllBytes(image.file());
        }
    }

    private StepFailure failure() {
        return assertThrows(StepFailure.class, this::fetch);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (path.equals("/v3/auth/tokens")) {
            logins.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.getResponseHeaders().set("X-Subject-Token", "token-" + logins.size());
            send(exchange, 201, """
                    {"token": {"catalog": [{"type": "image", "endpoints": [
                      {"interface": "public", "url": "%s/wrong"}, {"interface": "internal", "url": "%1$s"}]}]}}""".formatted(url()).getBytes(UTF_8));
        } else if (!logins.isEmpty()
                && !validToken.equals(exchange.getRequestHeaders().getFirst("X-Auth-Token"))) {
            send(exchange, 401, new byte[0]);
        } else if (path.equals("/v2/images/" + ID)) {
            send(
                    exchange,
                    200,
                    "{\"id\": \"%s\", \"status\": \"active\", %s}"
                            .formatted(ID, hashes)
                            .getBytes(UTF_8));
        } else if (!path.equals("/v2/images/" + ID + "/file")) {
            send(exchange, 404, new byte[0]);
        } else if (exchange.getRequestHeaders().containsKey("Range")) {
            send(exchange, 400, new byte[0]);
        } else {
            downloads.incrementAndGet();
            send(exchange, dataStatus, dataStatus == 200 ? content : new byte[0]);
        }
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
