package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.origin.Answer;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** What a node's settings make of sources on its loopback, where the test's own hubs are. */
class LoopbackSourcesTest {

    private static final byte[] CONTENT = {1, 2, 3};

    @AutoClose
    private Hub hub;

    private Url url;

    @BeforeEach
    void start() throws IOException {
        hub = new Hub(CONTENT);
        url = Url.parse(hub.url()).orElseThrow();
    }

    @Test
    void withoutProcessesNoSourceOfAPlanReachesIt() {
        HttpOrigins http = origins(Map.of());

        assertRefused(() -> read(http.external(url, Credentials.NONE)));
        assertRefused(() -> read(http.pinned(url, Credentials.NONE)));
        assertRefused(() -> read(http.api(url, Credentials.NONE, "*/*")));
        assertRefused(() -> http.admit(url));
        assertRefused(() -> http.admit(new Url("git", null, url.host(), url.port(), "/")));
        assertThat(hub.requests).isEmpty();
    }

    @Test
    void theGatewayPeersAndTheNodesOwnCloudStayWithinReach() throws Exception {
        HttpOrigins http = origins(Map.of());

        assertThat(read(http.gateway(url, Credentials.NONE, null))).isEqualTo(CONTENT);
        assertThat(read(http.peer(url, Credentials.NONE, null))).isEqualTo(CONTENT);
        assertThat(read(http.configured(url, Credentials.NONE, null))).isEqualTo(CONTENT);
    }

    @Test
    void aNodeThatRunsProcessesFetchesFromIt() throws Exception {
        HttpOrigins http = origins(Map.of("slipway.node.allow-processes", "true"));

        assertThat(read(http.external(url, Credentials.NONE))).isEqualTo(CONTENT);
    }

    @Test
    void anEntryOpensItsOwnPortAndNoOtherThatARedirectNames() throws Exception {
        HttpOrigins http = origins(Map.of("slipway.node.transfer.allowed-hosts", "*,127.0.0.1:" + hub.port()));
        assertThat(read(http.external(url, Credentials.NONE))).isEqualTo(CONTENT);

        try (Hub other = new Hub(CONTENT)) {
            hub.handler = exchange -> exchange.reply(302, "Location: " + other.url());

            assertRefused(() -> read(http.external(url, Credentials.NONE)));
            assertThat(other.requests).isEmpty();
        }
    }

    private static HttpOrigins origins(Map<String, Object> properties) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", properties));
        TransferSettings settings =
                Binder.get(environment).bindOrCreate("slipway.node.transfer", TransferSettings.class);
        return new TransferConfiguration().httpOrigins(settings, environment);
    }

    private static byte[] read(Origin origin) throws Exception {
        try (origin) {
            return ((Answer.Bytes) origin.call(null, null).send()).body().readAllBytes();
        }
    }

    private static void assertRefused(ThrowingCallable request) {
        assertThatThrownBy(request)
                .hasMessageContaining("the node's loopback")
                .isInstanceOfSatisfying(
                        Fault.class, fault -> assertThat(fault.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED));
    }
}
