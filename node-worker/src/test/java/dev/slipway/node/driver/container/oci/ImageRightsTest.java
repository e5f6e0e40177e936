package dev.slipway.node.driver.container.oci;

import static dev.slipway.node.driver.container.oci.FakeRegistry.digestOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.origin.Credentials;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test begins after the environment "shop" has pulled a private image. */
@Timeout(30)
class ImageRightsTest {

    private static final byte[] LAYER = "a private layer".getBytes(UTF_8);
    private static final String LOGIN = "ci:hush";

    @TempDir
    Path data;

    private FakeRegistry registry;
    private FakeRegistry elsewhere;
    private Puller node;
    private String name;
    private String pin;

    @BeforeEach
    void start() throws Exception {
        registry = new FakeRegistry();
        elsewhere = new FakeRegistry();
        registry.challenge = "Basic realm=\"team\"";
        registry.admits = Credentials.basicHeader(LOGIN)::equals;
        name = registry.tag("1", registry.image(Map.of(), LAYER));
        node = new Puller(data.resolve("node"), Map.of());
        node.secret = LOGIN;
        node.pull(name, null);
        pin = node.digest;
        registry.requests.clear();
    }

    @AfterEach
    void stop() {
        node.close();
        registry.close();
        elsewhere.close();
    }

    @Test
    void itsDigestDoesNotOpenItToAnotherEnvironment() {
        becomeAnotherEnvironment();

        assertThat(failureOf(name, pin)).isEqualTo(ErrorCode.ARTIFACT_DENIED);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCONFIRMED", "CONFIRMED"})
    void aManifestThatNamesItsLayerDoesNotOpenTheLayer(PinState state) {
        Map<String, Object> manifest = elsewhere.image(Map.of("User", "other"), LAYER);
        elsewhere.replace(digestOf(LAYER), new byte[LAYER.length]);
        becomeAnotherEnvironment();
        node.pinState = state;

        assertThat(failureOf(elsewhere.tag("1", manifest), ((String) manifest.get("digest")).substring(7)))
                .isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void itsOwnerReusesTheLayerForAnyImageAndItsPeersDoToo() throws Exception {
        node.pull(elsewhere.tag("1", elsewhere.image(Map.of("User", "app"), LAYER)), null);
        try (var second = new Puller(data.resolve("second"), Map.of())) {
            second.secret = LOGIN;
            second.peers = List.of(node.peerUrl());
            second.pull(name, pin);
        }

        assertThat(elsewhere.requests).noneMatch(path -> path.endsWith(digestOf(LAYER)));
        assertThat(registry.requests).isEmpty();
    }

    @Test
    void aPublicLayerIsSharedByAllEnvironments() throws Exception {
        byte[] base = "a public layer".getBytes(UTF_8);
        becomeAnotherEnvironment();
        node.pull(elsewhere.tag("base", elsewhere.image(Map.of(), base)), null);

        node.environment = "shop";
        node.secret = LOGIN;
        node.pull(registry.tag("2", registry.image(Map.of(), base, LAYER)), null);

        assertThat(registry.requests).noneMatch(path -> path.endsWith(digestOf(base)));
    }

    @Test
    void aCacheWithoutReceiptsServesARollbackAndNobodyElse() throws Exception {
        node.close();
        DataFolder.deleteTree(data.resolve("node/cache/receipts"));
        node = new Puller(data.resolve("node"), Map.of());

        node.pinState = PinState.CONFIRMED;
        node.pull(name, pin);
        assertThat(registry.requests).isEmpty();

        becomeAnotherEnvironment();
        assertThat(failureOf(name, pin)).isEqualTo(ErrorCode.ARTIFACT_DENIED);
    }

    @Test
    void aNewTagWithTheOldDigestMustStandForIt() throws Exception {
        node.pinState = PinState.STALE_DIGEST;
        String next = registry.tag("2", registry.image(Map.of("User", "next"), LAYER));

        assertThat(failureOf(next, pin)).isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
        assertThat(failureOf(next + "@sha256:" + pin, pin)).isEqualTo(ErrorCode.CHECKSUM_MISMATCH);
        assertThat(failureOf(elsewhere.host() + "/app@sha256:" + pin, pin)).isEqualTo(ErrorCode.ARTIFACT_NOT_FOUND);
        assertThat(node.pull(name.replace("/app:1", "/moved@sha256:" + pin), pin))
                .isEqualTo(node.pull(name, pin));
    }

    private void becomeAnotherEnvironment() {
        node.environment = "other";
        node.secret = null;
        node.pinState = PinState.UNCONFIRMED;
    }

    private ErrorCode failureOf(String image, String digest) {
        return catchThrowableOfType(StepFailure.class, () -> node.pull(image, digest))
                .code();
    }
}
