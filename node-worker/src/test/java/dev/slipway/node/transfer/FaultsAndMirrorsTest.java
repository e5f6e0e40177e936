package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsAndMirrorsTest extends TransferFixture {

    private static final Duration IMPATIENT = Duration.ofMillis(600);

    @ParameterizedTest
    @CsvSource({"404, ARTIFACT_NOT_FOUND", "410, ARTIFACT_NOT_FOUND", "401, ARTIFACT_DENIED", "403, ARTIFACT_DENIED"})
    void aPermanentFaultFailsAtOnceAndShowsNeitherLoginNorQuery(int status, ErrorCode code) throws Exception {
        Hub hub = hub(0);
        hub.handler = exchange -> exchange.reply(status);

        Fetching fetching = fetch(unpinned("http://ci:hush@127.0.0.1:" + hub.port() + "/app.bin?signature=hush"));

        assertThat(fetching.failsWith(code))
                .isEqualTo("expected the artifact and found HTTP " + status + " at " + hub.url());
        assertThat(fetching.notes).isNotEmpty().noneMatch(note -> note.contains("hush"));
        assertThat(hub.requests).hasSize(1);
    }

    @Test
    void aWrongDigestFailsAfterOneDownloadAndLeavesNothing() throws Exception {
        Hub hub = hub(4 * MIB);
        byte[] expected = bytes(1);

        String message = fetch(pinned(hub.url(), expected)).failsWith(ErrorCode.CHECKSUM_MISMATCH);

        assertThat(message).contains(sha256(expected), sha256(hub.content));
        assertThat(hub.reads()).isLessThan(1.05);
        assertThat(node().cached()).isEmpty();
        assertThat(folder.resolve("node/cache/partial")).isEmptyDirectory();
    }

    @Test
    void passingFaultsAreRetried() throws Exception {
        Hub hub = hub(KIB);
        hub.handler = exchange -> switch (hub.requests.size()) {
            case 1 -> exchange.reply(502);
            case 2 -> exchange.hangUp();
            case 3 -> exchange.reply(429);
            default -> false;
        };

        Fetching fetching = fetch(pinned(hub)).gives(hub.content);

        assertThat(String.join("\n", fetching.notes)).contains("HTTP 502", "a cut connection", "HTTP 429");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "Sun, 06 Nov 1994 08:49:38 GMT"})
    void retryAfterIsHonouredByTheServersOwnClock(String value) throws Exception {
        Hub hub = hub(KIB);
        List<Long> times = new CopyOnWriteArrayList<>();
        hub.handler = exchange -> times.add(System.nanoTime())
                && times.size() == 1
                && exchange.reply(503, "Date: Sun, 06 Nov 1994 08:49:37 GMT", "Retry-After: " + value);

        fetch(pinned(hub)).gives(hub.content);

        assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aSilentHubStalls() throws Exception {
        Hub hub = hub(KIB);
        hub.handler = exchange -> exchange.begin(200, "Content-Length: 1024") && exchange.staySilent();

        assertThat(fetch(pinned(hub), IMPATIENT).failsWith(ErrorCode.STALLED)).contains("silence", hub.url());

        until(() -> hub.openConnections() == 0);
    }

    @Test
    void aHubThatIsDownStallsAndSaysWhy() throws Exception {
        Hub hub = hub(KIB);
        hub.close();

        assertThat(fetch(pinned(hub), IMPATIENT).failsWith(ErrorCode.STALLED))
                .contains("nothing that accepts a connection");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void breakingOffAtTheSamePlaceAgainAndAgainIsNoProgress(boolean withDigest) throws Exception {
        Hub hub = hub(MIB);
        hub.handler = exchange -> exchange.begin(200, "Content-Length: " + MIB)
                && hub.stream(exchange, hub.content, 0, MIB / 2)
                && exchange.hangUp();

        fetch(withDigest ? pinned(hub) : unpinned(hub.url()), IMPATIENT).failsWith(ErrorCode.STALLED);

        assertThat(hub.requests).hasSizeBetween(2, 20);
    }

    @Test
    void aSlowDownloadOutlivesTheStallTimeoutEvenWhileItCatchesUpAfterACut() throws Exception {
        Hub hub = hub(MIB);
        hub.ranges = false;
        hub.rate = exchange -> hub.requests.size() == 1 ? 0 : MIB / 2;
        hub.handler = exchange -> hub.requests.size() == 1
                && exchange.begin(200, "Content-Length: " + MIB)
                && hub.stream(exchange, hub.content, 0, MIB - KIB)
                && exchange.hangUp();

        fetch(pinned(hub), Duration.ofMillis(1500)).gives(hub.content);
    }

    @Test
    void aServerThatThinksLongBeforeItsFirstByteIsGivenLongerEachTime() throws Exception {
        settings.put("silence", "100ms");
        Hub hub = hub(KIB);
        hub.handler = exchange -> {
            Thread.sleep(300);
            return false;
        };

        fetch(pinned(hub)).gives(hub.content);
    }

    @Test
    void aMirrorIsLeftAloneWhileTheHubDoesWell() throws Exception {
        Hub hub = hub(2 * MIB);
        Hub mirror = hub(hub.content);

        fetch(pinned(hub, mirror)).gives(hub.content);

        assertThat(mirror.requests).isEmpty();
    }

    @Test
    void everyMirrorGetsItsTurnBeforeTheDownloadStalls() throws Exception {
        Hub hub = hub(KIB);
        List<Hub> silent = List.of(hub, hub(hub.content), hub(hub.content));
        silent.forEach(each -> each.handler = Exchange::staySilent);

        fetch(pinned(hub, silent.get(1), silent.get(2), hub(hub.content)), IMPATIENT)
                .gives(hub.content);
    }

    @Test
    void aMirrorGoesOnWhereAHubFellSilent() throws Exception {
        settings.put("silence", "500ms");
        Hub hub = hub(8 * MIB);
        hub.pauseAt = 5 * MIB;
        Hub mirror = hub(hub.content);

        fetch(pinned(hub, mirror)).gives(hub.content);

        assertThat(hub.reads() + mirror.reads()).isLessThan(1.1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSlowHubGivesWayToAFasterMirror(boolean hubOffersRanges) throws Exception {
        Hub hub = hub(16 * MIB);
        hub.ranges = hubOffersRanges;
        hub.rate = exchange -> 10 * KIB;

        fetch(pinned(hub, hub(hub.content))).gives(hub.content);

        assertThat(hub.reads()).isLessThan(0.25);
    }

    @ParameterizedTest
    @ValueSource(ints = {2 * MIB, KIB})
    void aMirrorMendsAHubThatHasTheWrongFile(int wrongSize) throws Exception {
        Hub mirror = hub(2 * MIB);

        fetch(pinned(hub(wrongSize).url(), mirror.content, mirror)).gives(mirror.content);
    }

    @Test
    void aMirrorWithTheWrongFileCostsOnlyARetry() throws Exception {
        Hub hub = hub(4 * MIB);
        Hub mirror = hub(4 * MIB);
        Fetching fetching = fetchUntil(2 * MIB, hub, pinned(hub, mirror));
        hub.handler = exchange -> mirror.served.get() == 0 && exchange.reply(503);

        cutAndGoOn(hub);

        fetching.gives(hub.content);
        assertThat(mirror.served).hasPositiveValue();
    }

    @Test
    void whenAllSourcesFailEachIsNamedAndTheHubGivesTheCode() throws Exception {
        Hub hub = hub(KIB);
        hub.handler = exchange -> exchange.reply(403);
        Hub mirror = hub(0);
        mirror.handler = exchange -> exchange.reply(404);

        assertThat(fetch(pinned(hub, mirror)).failsWith(ErrorCode.ARTIFACT_DENIED))
                .contains("HTTP 403 at " + hub.url(), "HTTP 404 at " + mirror.url());
    }
}
