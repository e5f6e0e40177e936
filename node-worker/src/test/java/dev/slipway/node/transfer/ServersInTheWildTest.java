package dev.slipway.node.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServersInTheWildTest extends TransferFixture {

    @Test
    void aChunkedBodyNeedsNoLength() throws Exception {
        Hub hub = hub(3 * MIB);
        hub.handler = exchange -> {
            exchange.begin(200, "Transfer-Encoding: chunked");
            exchange.write((Integer.toHexString(hub.content.length) + "\r\n").getBytes(UTF_8));
            hub.stream(exchange, hub.content, 0, hub.content.length);
            return exchange.write("\r\n0\r\n\r\n".getBytes(UTF_8));
        };

        Fetching fetching = fetchUntil(MIB, hub, unpinned(hub.url()));

        assertThat(fetching.progress).extracting(Progress::getTotalBytes).containsOnlyNulls();
        hub.pauseAt = Long.MAX_VALUE;
        fetching.gives(hub.content);
    }

    @Test
    void aBodyThatEndsWithItsConnectionAndSomewhereElseEachTimeIsRefused() throws Exception {
        Hub hub = hub(MIB);
        hub.handler = exchange -> {
            exchange.begin(200, "Connection: close");
            hub.stream(exchange, hub.content, 0, hub.requests.size() * KIB);
            return exchange.hangUp();
        };

        assertThat(fetch(unpinned(hub.url())).failsWith(ErrorCode.CHECKSUM_MISMATCH))
                .contains("no length");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBodyThatEndsWithItsConnectionIsFetchedAgainIfItWasCut(boolean hasDigest) throws Exception {
        Hub hub = hub(2 * MIB);
        hub.handler = exchange -> {
            exchange.begin(200, "Connection: close");
            hub.stream(exchange, hub.content, 0, hub.requests.size() == 1 ? MIB : 2 * MIB);
            return exchange.hangUp();
        };

        fetch(hasDigest ? pinned(hub) : unpinned(hub.url())).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(ints = {MIB, 3 * MIB + 5})
    void rangesNeedNoTotal(int size) throws Exception {
        Hub hub = hub(size);
        hub.tellsTotal = false;

        fetch(unpinned(hub.url())).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 416, 501})
    void aServerThatRefusesRangesIsAskedWithout(int status) throws Exception {
        Hub hub = hub(2 * MIB);
        hub.handler = exchange -> exchange.header("Range") != null && exchange.reply(status);

        fetch(pinned(hub)).gives(hub.content);
    }

    @Test
    void aServerThatAlwaysSendsTheFirstRangeIsAskedWithout() throws Exception {
        Hub hub = hub(2 * MIB);
        hub.handler = exchange -> {
            exchange.headers().replace("Range", "bytes=0-999");
            return false;
        };

        fetch(pinned(hub)).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFarmWhoseServersDisagreeOnTheTagStillGivesTheFile(boolean withDigest) throws Exception {
        Hub hub = hub(4 * MIB);
        hub.tagged = false;
        hub.handler = exchange -> {
            hub.extraHeader = "ETag: \"inode-" + hub.requests.size() + "\"";
            return false;
        };

        fetch(withDigest ? pinned(hub) : unpinned(hub.url())).gives(hub.content);
    }

    @Test
    void contentEncodingIsNotDecoded() throws Exception {
        var gzipped = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(gzipped)) {
            out.write(new byte[MIB]);
        }
        Hub hub = hub(gzipped.toByteArray());
        hub.extraHeader = "Content-Encoding: gzip";

        fetch(unpinned(hub.url())).gives(hub.content);

        assertThat(hub.requests.get(0).header("Accept-Encoding")).isEqualTo("identity");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a%2Fb/./c+d?X-Sig=a%2Bb%3d+c&&e=&z", "//double/slash?list[]={a|b}^&pct=100%", "/?"})
    void pathsAndQueriesAreSentVerbatimAlsoAfterARedirect(String target) throws Exception {
        Hub storage = hub(KIB);
        Hub hub = hub(0);
        hub.handler = exchange -> exchange.reply(302, "Location: " + storage.site() + target);

        fetch(unpinned(hub.site() + target + "#fragment")).gives(storage.content);

        assertThat(hub.requests).extracting(Exchange::target).containsExactly(target);
        assertThat(storage.requests).extracting(Exchange::target).containsExactly(target);
    }

    @Test
    void aRedirectToASingleUseUrlIsFollowedAfreshForEachRange() throws Exception {
        Hub storage = hub(4 * MIB);
        List<String> unused = new CopyOnWriteArrayList<>();
        storage.handler = exchange -> !unused.remove(exchange.target()) && exchange.reply(403);
        Hub hub = hub(0);
        hub.handler = exchange -> {
            String signed = "/object?signature=" + UUID.randomUUID();
            unused.add(signed);
            return exchange.reply(307, "Location: " + storage.site() + signed);
        };

        fetch(pinned(hub.url(), storage.content)).gives(storage.content);

        assertThat(storage.requests).hasSizeGreaterThan(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"|ci:p:w@d|Basic Y2k6cDp3QGQ=", "|token-1|Bearer token-1", "ci:p%3Aw%40d@||Basic Y2k6cDp3QGQ="})
    void credentialsFollowARedirectOnlyWithinTheSite(String login, String secret, String header) throws Exception {
        Hub storage = hub(KIB);
        Hub hub = hub(0);
        hub.handler = exchange ->
                exchange.reply(302, "Location: " + (exchange.target().equals("/moved") ? storage.url() : "../moved"));
        String url = "http://" + (login == null ? "" : login) + "127.0.0.1:" + hub.port() + "/builds/app";

        fetch(node(), new Fetch(unpinned(url), secret == null ? null : secret + "\n", Access.ANY, Peers.NONE, PATIENT))
                .gives(storage.content);

        assertThat(hub.requests)
                .extracting(request -> request.header("Authorization"))
                .containsExactly(header, header);
        assertThat(storage.requests)
                .extracting(request -> request.header("Authorization"))
                .containsOnlyNulls();
    }

    @Test
    void anotherHostThatAsksForTheLoginAfterARedirectDoesNotGetIt() throws Exception {
        Hub hub = hub(KIB);
        hub.handler = exchange -> exchange.header("Host").startsWith("localhost")
                ? exchange.reply(401, "WWW-Authenticate: Basic realm=\"x\"")
                : exchange.reply(302, "Location: http://localhost:" + hub.port() + "/");

        fetch(node(), new Fetch(pinned(hub), "ci:secret", Access.ANY, Peers.NONE, PATIENT))
                .failsWith(ErrorCode.ARTIFACT_DENIED);

        assertThat(hub.requests)
                .extracting(request -> request.header("Authorization") != null)
                .containsExactly(true, false);
    }

    @Test
    void aMirrorSeesTheSecretOnlyIfItAsksForALogin() throws Exception {
        Hub hub = hub(KIB);
        hub.handler = exchange -> exchange.reply(404);
        Hub mirror = hub(hub.content);
        mirror.handler = exchange -> exchange.header("Authorization") == null && exchange.reply(401);

        fetch(node(), new Fetch(pinned(hub, mirror), "token", Access.ANY, Peers.NONE, PATIENT))
                .gives(hub.content);

        assertThat(mirror.requests)
                .extracting(request -> request.header("Authorization"))
                .containsExactly(null, "Bearer token");
    }

    @Test
    void aBlobComesFromTheGatewayWithTheNodeCredentialWhateverTheAllowListAndTheProxy() throws Exception {
        Hub gateway = hub(2 * MIB);
        gatewayUrl = gateway.site() + "/";
        settings.put("allowed-hosts", "hub.example");
        environment.put("http_proxy", hub(0).site());
        String sha256 = sha256(gateway.content);

        fetch(new Source(
                        SourceKind.BLOB,
                        "sha256:" + sha256,
                        sha256,
                        List.of(),
                        "app",
                        null,
                        null,
                        PinState.CONFIRMED,
                        null))
                .gives(gateway.content);

        assertThat(gateway.requests).allSatisfy(request -> {
            assertThat(request.target()).isEqualTo("/v1/blobs/sha256:" + sha256);
            assertThat(request.header("Authorization")).isEqualTo("Bearer " + NODE_CREDENTIAL);
        });
    }

    @Test
    void aProxyIsUsedWithItsLoginUnlessTheHostIsExempt() throws Exception {
        Hub proxy = hub(KIB);
        Hub hub = hub(KIB);
        environment.put("HTTP_PROXY", "me:pass@127.0.0.1:" + proxy.port());
        environment.put("no_proxy", "example.org, localhost");

        fetch(unpinned(hub.url() + "?a=%2f|b")).gives(proxy.content);
        fetch(unpinned("http://localhost:" + hub.port() + "/")).gives(hub.content);

        assertThat(proxy.requests).singleElement().satisfies(request -> {
            assertThat(request.target()).isEqualTo(hub.url() + "?a=%2f|b");
            assertThat(request.header("Proxy-Authorization"))
                    .isEqualTo("Basic " + Base64.getEncoder().encodeToString("me:pass".getBytes(UTF_8)));
        });
        assertThat(hub.requests.get(0).header("Proxy-Authorization")).isNull();
    }

    @Test
    void aRedirectCannotLeaveTheAllowList() throws Exception {
        Hub unlisted = hub(KIB);
        Hub hub = hub(0);
        hub.handler = exchange -> exchange.reply(302, "Location: " + unlisted.url());
        settings.put("allowed-hosts", "*.example.org,127.0.0.1:" + hub.port());

        assertThat(fetch(unpinned(hub.url())).failsWith(ErrorCode.ARTIFACT_DENIED))
                .contains("allowed-hosts");

        assertThat(hub.requests).hasSize(1);
        assertThat(unlisted.requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "/again, more than 10 redirects",
        "file:///srv/app.bin, no http or https URL",
        "'', no http or https URL"
    })
    void aRedirectThatLeadsNowhereIsNotFound(String location, String message) throws Exception {
        Hub hub = hub(0);
        hub.handler = exchange -> exchange.reply(302, "Location: " + location);

        assertThat(fetch(unpinned(hub.url())).failsWith(ErrorCode.ARTIFACT_NOT_FOUND))
                .contains(message);
    }
}
