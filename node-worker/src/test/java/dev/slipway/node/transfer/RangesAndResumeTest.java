package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangesAndResumeTest extends TransferFixture {

    @ParameterizedTest
    @ValueSource(ints = {0, 1, MIB - 1, MIB, MIB + 1, 5 * MIB + 17})
    void aFileOfAnySizeComesOnceAndOnlyByGet(int size) throws Exception {
        Hub hub = hub(size);

        fetch(pinned(hub)).gives(hub.content);

        until(() -> hub.served.get() == size);
        assertThat(hub.requests).extracting(Exchange::method).containsOnly("GET");
    }

    @Test
    void aLargeFileComesOverEightConnectionsAtOnce() throws Exception {
        Hub hub = hub(16 * MIB);
        hub.pauseAt = 0;
        Fetching fetching = fetch(pinned(hub));

        until(() -> hub.openConnections() == 8);
        hub.pauseAt = Long.MAX_VALUE;

        fetching.gives(hub.content);
        assertThat(hub.requests.stream().map(Exchange::socket).distinct()).hasSizeLessThan(hub.requests.size());
    }

    @Test
    void aSlowRangeIsSplit() throws Exception {
        Hub hub = hub(4 * MIB);
        hub.rate = exchange -> exchange.header("Range").startsWith("bytes=0-") ? 100 : 0;

        fetch(pinned(hub)).gives(hub.content);

        assertThat(hub.reads()).isLessThan(1.05);
    }

    @Test
    void progressHasSpeedAndTimeLeftAndEndsInVerifying() throws Exception {
        Hub hub = hub(MIB);
        hub.ranges = false;
        hub.rate = exchange -> MIB;

        Fetching fetching = fetch(pinned(hub)).gives(hub.content);

        assertThat(fetching.progress).extracting(Progress::getBytes).isSorted().endsWith((long) MIB);
        assertThat(fetching.progress).anySatisfy(progress -> {
            assertThat(progress.getTotalBytes()).isEqualTo(MIB);
            assertThat(progress.getBytesPerSecond()).isPositive();
            assertThat(progress.getEtaSeconds()).isPositive();
        });
        assertThat(fetching.stages)
                .startsWith("downloading")
                .containsOnlyOnce("verifying")
                .endsWith("verifying");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCutRepeatsNoBytes(boolean withDigest) throws Exception {
        Hub hub = hub(8 * MIB);
        Fetching fetching = fetchUntil(5 * MIB, hub, withDigest ? pinned(hub) : unpinned(hub.url()));

        cutAndGoOn(hub);

        fetching.gives(hub.content);
        assertThat(hub.reads()).isLessThan(1.05);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledWorkerResumesFromWhatIsOnDisk(boolean withDigest) throws Exception {
        Hub hub = hub(8 * MIB);
        Source source = withDigest ? pinned(hub) : unpinned(hub.url());
        Fetching fetching = fetchUntil(5 * MIB, hub, source);
        int reports = fetching.progress.size();
        until(() -> fetching.progress.size() > reports + 2);
        Path leftByTheKill = Files.createDirectories(folder.resolve("after/cache/partial"));
        try (Stream<Path> files = Files.list(folder.resolve("node/cache/partial"))) {
            for (Path file : files.toList()) {
                Files.copy(file, leftByTheKill.resolve(file.getFileName()));
            }
        }
        fetching.cancel();
        cutAndGoOn(hub);

        Fetching resumed = fetch(startNode("after"), new Fetch(source, null, Access.ANY, Peers.NONE, PATIENT));

        resumed.gives(hub.content);
        assertThat(hub.reads()).isLessThan(1.05);
    }

    @Test
    void aPartialDownloadSurvivesAFailure() throws Exception {
        Hub hub = hub(8 * MIB);
        Fetching fetching = fetchUntil(5 * MIB, hub, pinned(hub));
        hub.handler = exchange -> exchange.reply(403);
        cutAndGoOn(hub);
        fetching.failsWith(ErrorCode.ARTIFACT_DENIED);
        hub.handler = exchange -> false;

        fetch(pinned(hub)).gives(hub.content);

        assertThat(hub.reads()).isLessThan(1.05);
    }

    @Test
    void aPartialFileThatWasDamagedIsFetchedAgain() throws Exception {
        Hub hub = hub(2 * MIB);
        fetchUntil(MIB, hub, pinned(hub)).cancel();
        cutAndGoOn(hub);
        Path partial = folder.resolve("node/cache/partial").resolve(sha256(hub.content));
        Files.write(partial, new byte[(int) Files.size(partial)]);

        fetch(pinned(hub)).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(ints = {4 * MIB, MIB, 6 * MIB})
    void contentThatChangesMidwayIsNeverMixed(int newSize) throws Exception {
        Hub hub = hub(4 * MIB);
        Fetching fetching = fetchUntil(3 * MIB, hub, unpinned(hub.url()));

        hub.content = bytes(newSize);
        cutAndGoOn(hub);

        fetching.gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPinnedFileThatIsPublishedMidwayIsFound(boolean tagged) throws Exception {
        Hub hub = hub(4 * MIB);
        hub.tagged = tagged;
        byte[] published = bytes(4 * MIB);
        Fetching fetching = fetchUntil(2 * MIB, hub, pinned(hub.url(), published));

        hub.content = published;
        cutAndGoOn(hub);

        fetching.gives(published);
    }

    @Test
    void withNeitherDigestNorVersionNoRangesArePutTogether() throws Exception {
        Hub hub = hub(3 * MIB);
        hub.tagged = false;
        hub.handler = exchange -> {
            if (hub.requests.size() == 2) {
                exchange.begin(200, "Content-Length: " + hub.content.length);
                hub.stream(exchange, bytes(3 * MIB), 0, MIB);
                return exchange.hangUp();
            }
            return false;
        };

        fetch(unpinned(hub.url())).gives(hub.content);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aServerThatStopsHonouringRangesIsReadFromTheStart(boolean withDigest) throws Exception {
        Hub hub = hub(4 * MIB);
        Fetching fetching = fetchUntil(2 * MIB, hub, withDigest ? pinned(hub) : unpinned(hub.url()));

        hub.ranges = false;
        cutAndGoOn(hub);

        fetching.gives(hub.content);
    }

    @Test
    void aServerThatAllowsTwoConnectionsIsReadOverTwo() throws Exception {
        Hub hub = hub(4 * MIB);
        hub.rate = exchange -> 4 * MIB;
        var active = new AtomicInteger();
        hub.handler = exchange -> {
            try {
                return active.incrementAndGet() > 2 ? exchange.reply(403) : hub.serve(exchange);
            } finally {
                active.decrementAndGet();
            }
        };

        fetch(pinned(hub)).gives(hub.content);
    }

    @Test
    void concurrentWaitersShareOneDownloadThatOutlivesTheFirst() throws Exception {
        Hub hub = hub(4 * MIB);
        Fetching first = fetchUntil(MIB, hub, unpinned(hub.url()));
        Fetching second = fetch(unpinned(hub.url()));
        Fetching third = fetch(unpinned(hub.url()));
        until(() -> second.bytes() > 0 && third.bytes() > 0);

        first.cancel();
        cutAndGoOn(hub);

        second.gives(hub.content);
        third.gives(hub.content);
        assertThat(hub.reads()).isLessThan(1.05);
    }

    @Test
    void aWaiterWithAGoodUrlRescuesOneWithASilentHub() throws Exception {
        Hub silent = hub(KIB);
        var asked = new CountDownLatch(1);
        silent.handler = exchange -> {
            asked.countDown();
            return exchange.staySilent();
        };
        Fetching first = fetch(pinned(silent));
        asked.await();

        fetch(pinned(hub(silent.content)), Duration.ofSeconds(1)).gives(silent.content);

        first.gives(silent.content);
    }

    @Test
    void theLastWaiterToLeaveClosesEveryConnection() throws Exception {
        Hub hub = hub(16 * MIB);
        hub.handler = exchange -> hub.requests.size() > 4 && exchange.staySilent();
        hub.rate = exchange -> 10 * KIB;
        Fetching fetching = fetch(pinned(hub));
        until(() -> hub.requests.size() >= 8);

        fetching.cancel();

        until(() -> hub.openConnections() == 0);
    }
}
