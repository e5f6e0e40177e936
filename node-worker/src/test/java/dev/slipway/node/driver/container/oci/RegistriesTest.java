package dev.slipway.node.driver.container.oci;

import static dev.slipway.node.driver.container.oci.FakeRegistry.ARCHITECTURE;
import static dev.slipway.node.driver.container.oci.FakeRegistry.OCI;
import static dev.slipway.node.driver.container.oci.FakeRegistry.digestOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.registry.Login;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class RegistriesTest {

    private static final byte[] BASE = noise(300_000);
    private static final byte[] TOP = noise(50_000);

    @TempDir
    Path data;

    private FakeRegistry registry;
    private Puller node;
    private Map<String, Object> manifest;
    private String name;

    @BeforeEach
    void start() throws IOException {
        registry = new FakeRegistry();
        node = new Puller(data.resolve("node"), Map.of("registries.default-host", registry.host()));
        manifest = registry.image(Map.of(), BASE, TOP, BASE);
        name = registry.tag("1", manifest);
    }

    @AfterEach
    void stop() {
        node.close();
        registry.close();
    }

    @Test
    void theProgressIsThatOfTheWholeImageAndARepeatedLayerCountsOnce() throws Exception {
        node.pull(name, null);

        assertThat(node.stages).containsExactly(Stage.DOWNLOADING, Stage.VERIFYING);
        assertThat(node.figures).extracting(Progress::getTotalBytes).containsOnly(350_000L);
        assertThat(node.figures).extracting(Progress::getBytes).isSorted().endsWith(350_000L);
    }

    @Test
    void aShortNameIsAnOfficialImageOfTheDefaultRegistry() throws Exception {
        node.pull("app:1", null);

        assertThat(registry.requests).startsWith("HEAD /v2/library/app/manifests/1");
    }

    @Test
    void aTagThatHasNotMovedCostsOneHead() throws Exception {
        String id = node.pull(name, null);
        registry.requests.clear();

        assertThat(node.pull(name, null)).isEqualTo(id);
        assertThat(registry.requests).containsExactly("HEAD /v2/team/app/manifests/1");
    }

    @Test
    void dockersLoginServesOnlyTheEnvironmentsToWhichItIsLentAlsoFromTheCache() throws Exception {
        String auth = Base64.getEncoder().encodeToString("ci:secret".getBytes(UTF_8));
        Files.writeString(
                data.resolve("config.json"),
                "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}".formatted(registry.host(), auth));
        registry.challenge = "Basic realm=\"test\"";
        registry.admits = ("Basic " + auth)::equals;

        try (var lender = new Puller(
                data.resolve("lender"),
                Map.of("registries.lend-logins-to", "sh*", "registries.docker-config", data.toString()))) {
            assertThat(lender.pull(name, null)).isNotEmpty();

            lender.environment = "blog";
            assertThatThrownBy(() -> lender.pull(name, lender.digest)).hasMessageContaining("401");
        }
    }

    @Test
    void thePinOfAnImageForSeveralPlatformsIsThatOfItsIndex() throws Exception {
        byte[] foreign = noise(10);
        Map<String, Object> index =
                index(entry(registry.image("mips", Map.of(), foreign), "mips"), entry(manifest, ARCHITECTURE));

        node.pull(registry.tag("all", index), null);

        assertThat("sha256:" + node.digest).isEqualTo(index.get("digest"));
        assertThat(registry.requests)
                .anyMatch(path -> path.endsWith(digestOf(TOP)))
                .noneMatch(path -> path.endsWith(digestOf(foreign)));
    }

    @Test
    void aPinnedImageStaysWhenItsTagMovesAndOnceCachedNeedsNoRegistry() throws Exception {
        String first = node.pull(name, null);
        String pin = node.digest;
        registry.tag("1", registry.image(Map.of(), BASE));
        registry.requests.clear();
        node.stages.clear();

        assertThat(node.pull(name, pin)).isEqualTo(first);
        assertThat(registry.requests).isEmpty();
        assertThat(node.stages).isEmpty();

        assertThat(node.pull(name, null)).isNotEqualTo(first);
        assertThat(registry.requests).noneMatch(path -> path.endsWith(digestOf(BASE)));
    }

    @Test
    void aSecondNodeTakesAllOfTheImageFromTheFirst() throws Exception {
        String id = node.pull(name, null);
        registry.requests.clear();

        try (var second = new Puller(data.resolve("second"), Map.of())) {
            second.peers = List.of(node.peerUrl());
            assertThat(second.pull(name, node.digest)).isEqualTo(id);
        }
        assertThat(registry.requests).isEmpty();
    }

    @Test
    void noLayerIsEvictedToMakeRoomForAnotherOfTheSameImage() {
        try (var small = new Puller(data.resolve("small"), Map.of("transfer.cache-size", "320000B"))) {
            assertThat(small.failureOf(name).code()).isEqualTo(ErrorCode.NO_SPACE);
        }
    }

    @Test
    void aLoginIsExchangedForATokenAndAgainWhenThatExpires() throws Exception {
        askForTokensFrom(registry);
        registry.login = "ci:hush";
        node.secret = "ci:hush";
        registry.admits = header -> header.startsWith("Bearer t")
                && !(header.equals("Bearer t1")
                        && registry.requests.stream().anyMatch(path -> path.contains("/blobs/")));

        node.pull(name, null);

        assertThat(registry.requests)
                .filteredOn(path -> path.startsWith("/token"))
                .hasSize(2)
                .containsOnly("/token?service=the+hub&scope=repository%3Ateam%2Fapp%3Apull");
    }

    @Test
    void aPublicImageGetsItsTokenWithoutALogin() throws Exception {
        askForTokensFrom(registry);

        node.pull(name, null);

        assertThat(registry.tokensIssued).hasValue(1);
    }

    @Test
    void aTokenInTheSecretGoesToTheRegistryAlone() throws Exception {
        askForTokensFrom(registry);
        registry.admits = "Bearer made-earlier"::equals;
        node.secret = "made-earlier";

        node.pull(name, null);

        assertThat(registry.tokensIssued).hasValue(0);
    }

    @Test
    void aWrongLoginIsDeniedAndNotRepeatedInTheMessage() {
        askForTokensFrom(registry);
        registry.login = "ci:right";
        node.secret = "ci:hush";

        StepFailure failure = node.failureOf(name);

        assertThat(failure.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
        assertThat(failure).hasMessageContainingAll(name, "401", "/token").hasMessageNotContaining("hush");
    }

    @Test
    void theListOfAllowedHostsHoldsForRegistriesAndTheirTokenServers() throws Exception {
        try (var other = new FakeRegistry();
                var guarded = new Puller(data.resolve("guarded"), Map.of("transfer.allowed-hosts", registry.host()))) {
            askForTokensFrom(other);

            assertThat(guarded.failureOf(name)).hasMessageContainingAll("allowed-hosts", "token");
            assertThat(guarded.failureOf(other.host() + "/app")).hasMessageContaining("allowed-hosts");
            assertThat(other.requests).isEmpty();
        }
    }

    @Test
    void aLoginIsNotSentToATokenServerThatShouldHaveTls() {
        var login = new Login("app", () -> "ci:hush", realm -> false, new HttpOrigins(List.of(), Map.of()));

        assertThatThrownBy(() -> login.answer("Bearer realm=\"http://" + registry.host() + "/token\""))
                .hasMessageContaining("without TLS");
        assertThat(registry.requests).isEmpty();
    }

    @Test
    void whatCannotRunHereIsRefusedBeforeAnyLayerIsFetched() {
        Map<String, Object> foreign = registry.image("mips", Map.of(), TOP);
        Map<String, Object> chart = registry.put(
                "",
                Map.of(
                        "schemaVersion",
                        2,
                        "config",
                        registry.put("application/vnd.cncf.helm.config.v1+json", Map.of())));
        Map<String, Object> escaping = index(Map.of("digest", "sha256:../../x", "size", 1));

        Map.of(
                        "linux/mips",
                        foreign,
                        "and found linux/mips",
                        index(entry(foreign, "mips")),
                        "helm",
                        chart,
                        "schema 1",
                        registry.put("", Map.of("schemaVersion", 1)),
                        "not JSON",
                        registry.put("", "<html>".getBytes(UTF_8)),
                        "a sha256 digest",
                        escaping)
                .forEach((said, document) -> {
                    StepFailure failure = node.failureOf(registry.tag("bad", document));
                    assertThat(failure).hasMessageContaining(said);
                    assertThat(failure.code()).isEqualTo(ErrorCode.BAD_ARTIFACT);
                });
        assertThat(registry.requests).noneMatch(path -> path.endsWith(digestOf(TOP)));
    }

    @Test
    void aMissingTagAndADamagedLayerFailAtOnce() {
        registry.replace(digestOf(TOP), noise(TOP.length + 1));

        assertThat(node.failureOf(name + "0").code()).isEqualTo(ErrorCode.ARTIFACT_NOT_FOUND);
        assertThat(node.failureOf(name).code()).isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    private void askForTokensFrom(FakeRegistry server) {
        registry.challenge = "Bearer realm=\"http://" + server.host() + "/token\",service=\"the hub\"";
    }

    private Map<String, Object> index(Map<?, ?>... entries) {
        return registry.put(OCI + "index.v1+json", Map.of("schemaVersion", 2, "manifests", List.of(entries)));
    }

    private static Map<String, Object> entry(Map<String, Object> descriptor, String architecture) {
        Map<String, Object> entry = new HashMap<>(descriptor);
        entry.put("platform", Map.of("os", "linux", "architecture", architecture));
        return entry;
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
