package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Fixtures;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeersTest extends TransferFixture {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fiveNodesReadTheHubAboutOnce(boolean inAChain) throws Exception {
        Hub hub = hub(8 * MIB);
        hub.rate = exchange -> MIB;
        List<String> peers = new ArrayList<>();
        List<Fetching> all = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            Transfers node = startNode("node-" + i);
            all.add(fetch(node, new Fetch(pinned(hub), null, Access.ANY, new Peers(peers, List.of()), PATIENT)));
            peers.add(inAChain ? 0 : peers.size(), node.peerUrl());
        }

        for (Fetching each : all) {
            each.gives(hub.content);
        }

        assertThat(hub.reads()).isLessThan(1.1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPeerPassesOnThePartThatHasArrivedEvenWithoutKnowingTheSize(boolean hubTellsTheSize) throws Exception {
        Hub hub = hub(4 * MIB);
        hub.tellsTotal = hubTellsTheSize;
        Fetching first = fetchUntil(2 * MIB, hub, pinned(hub));

        Hub hubOfTheSecond = hub(hub.content);
        Fetching second = fetchFrom(hubOfTheSecond, PATIENT, node().peerUrl());

        until(() -> second.bytes() >= 2 * MIB);
        hub.pauseAt = Long.MAX_VALUE;
        first.gives(hub.content);
        second.gives(hub.content);
        assertThat(hubOfTheSecond.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPeerThatHasNotBegunIsWaitedFor(boolean hasItsAssignment) throws Exception {
        Hub hub = hub(MIB);
        if (hasItsAssignment) {
            node().hold(sha256(hub.content));
        }
        Fetching second = fetchFrom(hub, Duration.ofMillis(300), node().peerUrl());
        until(() -> second.progress.size() > 4);

        fetch(pinned(hub)).gives(hub.content);

        second.gives(hub.content);
        assertThat(hub.requests).hasSize(1);
    }

    @Test
    void aPeerThatNeverBeginsGivesWayToTheHub() throws Exception {
        settings.put("peer-patience", "300ms");
        Hub hub = hub(KIB);
        node().hold(sha256(hub.content));

        fetchFrom(hub, PATIENT, node().peerUrl(), startNode("unaware").peerUrl())
                .gives(hub.content);
    }

    @Test
    void aPeerThatDiesMidwayLeavesOnlyTheRestToTheHub() throws Exception {
        Hub hub = hub(4 * MIB);
        fetchUntil(2 * MIB, hub, pinned(hub));
        Fetching second = fetchFrom(hub, PATIENT, node().peerUrl());
        until(() -> second.bytes() >= 2 * MIB);

        node().close();
        cutAndGoOn(hub);

        second.gives(hub.content);
        assertThat(hub.reads()).isLessThan(1.1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"dead", "silent", "wrong bytes", "too short", "too long", "absurd size", "denying", "broken"})
    void aBadPeerCostsARetryAndNeverAFailure(String kind) throws Exception {
        settings.put("silence", "1s");
        Hub hub = hub(2 * MIB);
        Hub peer = hub(2 * MIB);
        switch (kind) {
            case "dead" -> peer.close();
            case "silent" -> peer.handler = Exchange::staySilent;
            case "too short" -> peer.content = bytes(KIB);
            case "too long" -> peer.content = bytes(3 * MIB);
            case "absurd size" ->
                peer.handler = exchange -> exchange.reply(206, "Content-Range: bytes 0-9/" + (1L << 55));
            case "denying" -> peer.handler = exchange -> exchange.reply(401);
            case "broken" -> peer.handler = exchange -> exchange.reply(503, "Retry-After: 3600");
            default -> assertThat(peer.content).isNotEqualTo(hub.content);
        }

        Fetching fetching = fetchFrom(hub, Duration.ofMillis(900), peer.site()).gives(hub.content);

        assertThat(fetching.notes).anyMatch(note -> note.contains(peer.site() + "; giving up"));
    }

    @Test
    void aPeerThatTricklesGivesWayToTheHub() throws Exception {
        Hub hub = hub(4 * MIB);
        Hub peer = hub(hub.content);
        peer.rate = exchange -> KIB;

        fetchFrom(hub, PATIENT, peer.site()).gives(hub.content);
    }

    @Test
    void onlyTheNodeCredentialOpensTheCacheAndOnlyByDigest() throws Exception {
        Hub hub = hub(KIB);
        fetch(pinned(hub)).gives(hub.content);
        String blob = "/v1/blobs/sha256:" + sha256(hub.content);

        assertThat(get(blob, NODE_CREDENTIAL).body()).isEqualTo(hub.content);
        assertThat(get(blob, "another").statusCode()).isEqualTo(401);
        assertThat(get("/v1/blobs/sha256:../peer-port", NODE_CREDENTIAL).statusCode())
                .isEqualTo(404);
    }

    @Test
    void thePortIsRememberedAndReplacedOnlyIfItIsTaken() throws Exception {
        String url = node().peerUrl();
        restartNode();
        takePortOf(url).close();
        assertThat(node().peerUrl()).isEqualTo(url).startsWith("http://127.0.0.1:");

        restartNode();
        try (var taken = takePortOf(url)) {
            assertThat(node().peerUrl()).doesNotEndWith(":" + taken.getLocalPort());
        }
    }

    @Test
    void aNodeCanBeToldToServeNobody() throws Exception {
        settings.put("serve-peers", "false");

        assertThat(node().peerUrl()).isNull();
    }

    /** A closed listener keeps its port until the thread that was accepting on it has woken up. */
    private static ServerSocket takePortOf(String url) {
        int port = URI.create(url).getPort();
        return Fixtures.soon()
                .ignoreException(BindException.class)
                .until(() -> new ServerSocket(port, 1, InetAddress.getLoopbackAddress()), ServerSocket::isBound);
    }

    private Fetching fetchFrom(Hub hub, Duration stallTimeout, String... peers) throws Exception {
        return fetch(
                startNode("asker"),
                new Fetch(pinned(hub), null, Access.ANY, new Peers(List.of(peers), List.of()), stallTimeout));
    }

    private HttpResponse<byte[]> get(String path, String token) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(node().peerUrl() + path))
                .header("Authorization", "Bearer " + token)
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofByteArray());
    }
}
