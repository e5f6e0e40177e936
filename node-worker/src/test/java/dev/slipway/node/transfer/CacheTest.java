package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CacheTest extends TransferFixture {

    @Test
    void aHitAsksNobodyAndReportsNothingAlsoAfterARestart() throws Exception {
        Hub hub = hub(KIB);
        fetch(pinned(hub)).gives(hub.content);
        restartNode();

        Fetching hit = fetch(pinned(hub)).gives(hub.content);

        assertThat(hit.stages).isEmpty();
        assertThat(hub.requests).hasSize(1);
        assertThat(node().cached()).containsExactly(sha256(hub.content));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCachedFileThatWasChangedOrRemovedIsFetchedAgain(boolean withDigest) throws Exception {
        Hub hub = hub(KIB);
        var source = withDigest ? pinned(hub) : unpinned(hub.url());
        Path file = fetch(source).artifact().file();

        Files.setLastModifiedTime(Files.write(file, bytes(KIB)), FileTime.fromMillis(0));
        fetch(source).gives(hub.content);
        Files.delete(file);
        fetch(source).gives(hub.content);
    }

    @Test
    void anUnpinnedUrlIsLookedUpEachTimeAndDownloadedOnlyWhenItHasChanged() throws Exception {
        Hub hub = hub(KIB);
        fetch(unpinned(hub.url())).gives(hub.content);
        restartNode();

        fetch(unpinned(hub.url())).gives(hub.content);
        assertThat(hub.requests).hasSize(2);
        assertThat(hub.served).hasValue(KIB);

        hub.content = bytes(KIB);
        fetch(unpinned(hub.url())).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ETag: W/\"weak\"",
                "Last-Modified: Sun, 06 Nov 1994 08:49:37 GMT\r\nDate: Mon, 07 Nov 1994 08:49:37 GMT"
            })
    void aWeakValidatorIsNotTrustedToFindAChange(String validator) throws Exception {
        Hub hub = hub(KIB);
        hub.tagged = false;
        hub.extraHeader = validator;
        hub.handler = exchange ->
                exchange.headers().keySet().stream().anyMatch(name -> name.startsWith("If-")) && exchange.begin(304);
        fetch(unpinned(hub.url())).gives(hub.content);

        hub.content = bytes(KIB);

        fetch(unpinned(hub.url())).gives(hub.content);
    }

    @Test
    void aTagIsNotCarriedToWhereARedirectNowLeads() throws Exception {
        Hub hub = hub(KIB);
        hub.tagged = false;
        hub.extraHeader = "ETag: \"same-time-and-size\"";
        for (String release : new String[] {"/v1", "/v2"}) {
            hub.content = bytes(KIB);
            hub.handler = exchange -> exchange.target().equals(release)
                    ? exchange.header("If-None-Match") != null && exchange.begin(304)
                    : exchange.reply(302, "Location: " + release);

            fetch(unpinned(hub.url())).gives(hub.content);
        }
    }

    @Test
    void whatWasUsedLongestAgoIsEvictedUnlessItIsHeld() throws Exception {
        settings.put("cache-size", "3KB");
        Hub held = hub(KIB);
        Hub usedAgain = hub(KIB);
        Hub idle = hub(KIB);
        Hub latest = hub(KIB);
        node().hold(sha256(held.content));

        for (Hub hub : new Hub[] {held, usedAgain, idle, usedAgain, latest}) {
            fetch(pinned(hub)).gives(hub.content);
        }

        assertThat(node().cached())
                .isSorted()
                .containsExactlyInAnyOrder(sha256(held.content), sha256(usedAgain.content), sha256(latest.content));
        assertThat(folder.resolve("node/cache/sha256").resolve(sha256(idle.content)))
                .doesNotExist();
    }

    @Test
    void aCacheFullOfWhatIsInUseIsNoSpaceUntilOneIsReleased() throws Exception {
        settings.put("cache-size", "1KB");
        CachedArtifact inUse = fetch(pinned(hub(KIB))).artifact();
        Hub next = hub(KIB);

        assertThat(fetch(pinned(next)).failsWith(ErrorCode.NO_SPACE)).contains("cache-size");
        assertThat(inUse.file()).exists();

        inUse.close();
        fetch(pinned(next)).gives(next.content);
    }

    @Test
    void anAbandonedPartialDownloadIsEvictedLikeAnythingElse() throws Exception {
        settings.put("cache-size", "2MB");
        Hub abandoned = hub(2 * MIB);
        fetchUntil(MIB, abandoned, pinned(abandoned)).cancel();
        Hub next = hub(2 * MIB);

        fetch(pinned(next)).gives(next.content);

        assertThat(folder.resolve("node/cache/partial")).isEmptyDirectory();
    }

    @Test
    void aFileLargerThanTheDiskIsNoSpaceBeforeItsFirstByteAndEvictsNothing() throws Exception {
        settings.put("cache-size", "1000000TB");
        Hub small = hub(KIB);
        fetch(pinned(small)).gives(small.content);
        Hub huge = hub(0);
        huge.handler = exchange -> exchange.begin(200, "Content-Length: " + (1L << 55)) && exchange.staySilent();

        assertThat(fetch(unpinned(huge.url())).failsWith(ErrorCode.NO_SPACE)).contains("disk");

        assertThat(node().cached()).hasSize(1);
    }

    @Test
    void aBodyWithoutEndStopsAtTheBound() throws Exception {
        settings.put("cache-size", "4MB");
        Hub hub = hub(MIB);
        hub.handler = exchange -> {
            exchange.begin(200, "Connection: close");
            while (true) {
                exchange.write(hub.content);
            }
        };

        fetch(unpinned(hub.url())).failsWith(ErrorCode.NO_SPACE);

        assertThat(folder.resolve("node/cache/partial")).isEmptyDirectory();
    }
}
