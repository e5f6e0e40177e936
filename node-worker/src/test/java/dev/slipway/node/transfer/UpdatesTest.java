package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.slipway.delta.Allowance;
import dev.slipway.delta.DeltaMaker;
import dev.slipway.delta.Offer;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.cache.Throughput;
import dev.slipway.schemas.cache.Throughputs;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Saving;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

/** A gateway is played by a hub that offers one delta. */
class UpdatesTest extends TransferFixture {
    private static final Lineage WEB = Lineage.of(new GenerationId("shop", "web", 0, 2), "shop-2.bin");

    private final byte[] base = bytes(MIB);
    private final byte[] target = base.clone();
    private Hub gateway;
    private Hub deltas;
    private volatile Offer offer;

    @BeforeEach
    void offerADelta() throws IOException {
        System.arraycopy(bytes(40 * KIB), 0, target, 500 * KIB, 40 * KIB);
        Path made = folder.resolve("made");
        DeltaMaker.make(
                Files.write(folder.resolve("base"), base),
                Files.write(folder.resolve("target"), target),
                true,
                made,
                new Allowance(folder, bytes -> {}, PATIENT, 2 * MIB));
        deltas = hub(Files.readAllBytes(made));
        offer = offerOf(deltas.content, true);
        gateway = hub(target);
        gateway.handler = exchange -> {
            if (exchange.target().startsWith("/v1/deltas?")) {
                byte[] json = JsonMapper.shared().writeValueAsBytes(offer);
                return exchange.begin(200, "Content-Length: " + json.length) && exchange.write(json);
            }
            return exchange.target().startsWith("/v1/deltas/") && deltas.serve(exchange);
        };
        gatewayUrl = gateway.site();
        rate("node", KIB);
    }

    @Test
    void aNodeOnASlowLinkTakesTheDeltaAndKeepsOnlyTheResult() throws Exception {
        give(node(), base, WEB);

        Fetching fetching = update(node(), upload(), Peers.NONE).gives(target);

        assertThat(gateway.served).hasValue(0);
        assertThat(fetching.savings).containsExactly(new Saving((long) deltas.content.length, (long) MIB));
        assertThat(node().traffic().savedBytes()).isEqualTo(MIB - deltas.content.length);
        assertThat(node().cached()).containsExactlyInAnyOrder(sha256(base), sha256(target));
        assertThat(gateway.requests.get(0).target())
                .contains("from=" + sha256(base), "assignment=node/shop/web/0&generation=2");
    }

    @Test
    void oneThatHasFoundItFastAsksForNoneAlsoAfterARestart() throws Exception {
        give(node(), base, WEB);
        restartNode();
        rate("node", 100 * MIB);

        update(node(), upload(), Peers.NONE).gives(target);

        assertThat(gateway.requests).noneMatch(request -> request.target().contains("deltas"));
    }

    @Test
    void aLinkThatWasFastAndIsNowSlowChangesOver() throws Exception {
        rate("node", 100 * MIB);
        give(node(), base, WEB);
        gateway.rate = exchange -> 2 * KIB;

        Fetching fetching = update(node(), upload(), Peers.NONE).gives(target);

        assertThat(fetching.notes).anyMatch(note -> note.contains("this is slow"));
        assertThat(gateway.reads()).isLessThan(0.5);
    }

    @Test
    void aSimilarNameServesAsABaseButNothingOfAnotherEnvironmentDoes() throws Exception {
        give(node(), base, Lineage.of(new GenerationId("blog", "web", 0, 1), "shop-1.bin"));
        rate("other", KIB);
        Transfers other = startNode("other");
        give(other, base, Lineage.of(new GenerationId("shop", "worker", 0, 1), "shop-1.bin"));

        assertThat(update(other, upload(), Peers.NONE).gives(target).savings).hasSize(1);
        gateway.requests.clear();
        update(node(), upload(), Peers.NONE).gives(target);
        assertThat(gateway.requests).noneMatch(request -> request.target().contains("deltas"));
    }

    enum Mishap {
        DAMAGED_ON_THE_WAY,
        DAMAGED_AT_ITS_MAKER,
        FOR_ANOTHER_FILE,
        BASE_HAS_GONE,
        BASE_HAS_ROTTED,
        DELTA_HAS_GONE
    }

    @ParameterizedTest
    @EnumSource
    void afterAnyMishapTheWholeFileComes(Mishap mishap) throws Exception {
        give(node(), base, WEB);
        Path cached = folder.resolve("node/cache/sha256/" + sha256(base));
        switch (mishap) {
            case DAMAGED_ON_THE_WAY -> deltas.content[1000]++;
            case DAMAGED_AT_ITS_MAKER, FOR_ANOTHER_FILE -> {
                deltas.content[mishap == Mishap.FOR_ANOTHER_FILE ? 20 : 1000]++;
                offer = offerOf(deltas.content, true);
            }
            case BASE_HAS_GONE -> Files.delete(cached);
            case BASE_HAS_ROTTED -> Files.write(cached, bytes(MIB));
            case DELTA_HAS_GONE -> {
                Hub.Handler before = gateway.handler;
                gateway.handler = exchange ->
                        exchange.target().startsWith("/v1/deltas/") ? exchange.reply(404) : before.handle(exchange);
            }
        }

        Fetching fetching = update(node(), upload(), Peers.NONE).gives(target);

        assertThat(fetching.notes)
                .anyMatch(note -> note.endsWith("fetching the whole file"))
                .noneMatch(note -> note.contains(offer.sha256()));
        assertThat(fetching.savings).hasSize(2).last().isNull();
        assertThat(node().traffic().failedDeltas()).isOne();
    }

    @Test
    void aDeltaGoesOnAfterACutAndAfterARestart() throws Exception {
        give(node(), base, WEB);
        deltas.pauseAt = 16 * KIB;
        Fetching first = update(node(), upload(), Peers.NONE);
        until(() -> first.bytes() >= 16 * KIB);
        first.cancel();
        restartNode();
        gateway.cutAll();
        deltas.pauseAt = Long.MAX_VALUE;
        gateway.requests.clear();

        update(node(), upload(), Peers.NONE).gives(target);

        assertThat(gateway.requests.get(1).header("Range")).startsWith("bytes=16384-");
        assertThat(gateway.served).hasValue(0);
    }

    @Test
    void aPeerMakesOneForANodeThatHasARightToBothFiles() throws Exception {
        Transfers peer = startNode("peer");
        give(peer, base, WEB);
        give(peer, target, WEB);
        settings.put("rate", "32KB");
        give(node(), base, WEB);
        Hub hub = hub(target);

        Fetching fetching = update(node(), pinned(hub), new Peers(List.of(peer.peerUrl()), List.of()))
                .gives(target);

        assertThat(fetching.notes).anyMatch(note -> note.contains("as a delta from the peer"));
        assertThat(hub.served.get()).isLessThan(KIB);
    }

    @Test
    void butNotForOneWhoseReceiptsDoNotOpenTheFile() throws Exception {
        Transfers peer = startNode("peer");
        give(peer, base, WEB);
        give(peer, target, WEB);
        give(node(), base, WEB);
        Hub hub = hub(target);
        var fetch = new Fetch(
                pinned(hub),
                null,
                new Access(List.of("1".repeat(64))),
                new Peers(List.of(), List.of(peer.peerUrl())),
                PATIENT);

        Fetching fetching = new Fetching(listener -> node().update(fetch, null, WEB, listener)).gives(target);

        assertThat(fetching.savings).isEmpty();
        assertThat(hub.reads()).isGreaterThanOrEqualTo(1);
    }

    @Test
    void aPeersWordOnContentIsNotTaken() throws Exception {
        settings.put("rate", "256KB");
        give(node(), base, WEB);
        offer = offerOf(deltas.content, false);

        Fetching fetching = update(node(), pinned(hub(target)), new Peers(List.of(gateway.site()), List.of()));
        until(() -> fetching.notes.stream().anyMatch(note -> note.contains("only its maker vouches")));
        fetching.cancel();

        assertThat(deltas.served).hasValue(0);
    }

    @Test
    void nobodyIsAskedForWhatTheNodesOwnHubRefusesIt() throws Exception {
        settings.put("rate", "32KB");
        give(node(), base, WEB);
        Hub hub = hub(target);
        hub.handler = exchange -> exchange.reply(403);
        Hub.Handler before = gateway.handler;
        gateway.handler =
                exchange -> exchange.target().contains("blobs") ? exchange.reply(403) : before.handle(exchange);

        Source unconfirmed =
                Source.newBuilder(pinned(hub)).setPinState(PinState.UNCONFIRMED).build();
        var fetch = new Fetch(
                unconfirmed,
                null,
                new Access(List.of("1".repeat(64))),
                new Peers(List.of(gateway.site()), List.of()),
                PATIENT);

        new Fetching(listener -> node().update(fetch, null, WEB, listener)).failsWith(ErrorCode.ARTIFACT_DENIED);

        assertThat(gateway.requests).noneMatch(request -> request.target().contains("deltas"));
    }

    @Test
    void aNodeThatHasMeasuredNothingTriesItsLinkFirst() throws Exception {
        Files.delete(folder.resolve("node/cache/rates.avro"));
        give(node(), base, WEB);

        update(node(), upload(), Peers.NONE).gives(target);

        assertThat(gateway.requests).noneMatch(request -> request.target().contains("deltas"));
    }

    @Test
    void whatOnlyHasTheContentIsKeptFromPeersWhoGetTheGatewaysCopyAndGivesWayToTheFileItself() throws Exception {
        byte[] before = Zstd.compress(base);
        byte[] after = Zstd.compress(target);
        Path made = folder.resolve("of-content");
        DeltaMaker.make(
                Files.write(folder.resolve("base.zst"), before),
                Files.write(folder.resolve("target.zst"), after),
                false,
                made,
                new Allowance(folder, bytes -> {}, PATIENT, 2 * MIB));
        deltas.content = Files.readAllBytes(made);
        offer = new Offer(
                sha256(before), sha256(after), after.length, sha256(deltas.content), deltas.content.length, false);
        give(node(), before, WEB);
        Source upload = Source.newBuilder(upload()).setSha256(sha256(after)).build();
        try (CachedArtifact content = update(node(), upload, Peers.NONE).artifact()) {
            assertThat(content.isRecompressed()).isTrue();
        }
        gateway.content = after;
        gateway.handler = exchange -> !exchange.target().startsWith("/v1/deltas/copies/") && exchange.reply(404);
        Hub hub = hub(after);
        hub.handler = exchange -> exchange.reply(404);

        update(startNode("new"), pinned(hub), new Peers(List.of(node().peerUrl()), List.of()))
                .gives(after);

        assertThat(gateway.reads()).isGreaterThanOrEqualTo(1);
        fetch(node(), new Fetch(pinned(hub(after)), null, new Access(List.of("1".repeat(64))), Peers.NONE, PATIENT))
                .gives(after);
    }

    @Test
    void whatArrivesInABundleEndsADownloadThatIsUnderWay() throws Exception {
        Hub hub = hub(target);
        Fetching fetching = fetchUntil(100 * KIB, hub, pinned(hub));
        Arrivals arrivals = Arrivals.in(folder.resolve("node"));

        assertThat(arrivals.add(sha256(target), new ByteArrayInputStream(base), List.of(), List.of()))
                .isEmpty();
        assertThat(arrivals.add(sha256(target), new ByteArrayInputStream(target), List.of("1".repeat(64)), List.of()))
                .hasValue(MIB);

        fetching.gives(target);
        until(() -> node().has(sha256(target), new Access(List.of("1".repeat(64)))));
        assertThat(node().has(sha256(target), new Access(List.of("2".repeat(64)))))
                .isFalse();
    }

    @Test
    void whatHasJustArrivedInABundleIsNotAskedFor() throws Exception {
        Transfers node = node();
        Arrivals.in(folder.resolve("node")).add(sha256(target), new ByteArrayInputStream(target), List.of(), List.of());

        update(node, upload(), Peers.NONE).gives(target);

        assertThat(gateway.requests).isEmpty();
    }

    private Offer offerOf(byte[] delta, boolean exact) {
        return new Offer(sha256(base), sha256(target), MIB, sha256(delta), delta.length, exact);
    }

    private Source upload() {
        return Source.newBuilder()
                .setKind(SourceKind.BLOB)
                .setLocation("sha256:" + sha256(target))
                .setSha256(sha256(target))
                .build();
    }

    private static Fetching update(Transfers node, Source source, Peers peers) {
        return new Fetching(
                listener -> node.update(new Fetch(source, null, Access.ANY, peers, PATIENT), null, WEB, listener));
    }

    private void give(Transfers node, byte[] content, Lineage lineage) throws Exception {
        try (CachedArtifact artifact = node.store(Files.write(folder.resolve("given"), content))) {
            node.hold(artifact.sha256(), lineage).close();
        }
    }

    /** What a node assumes of any hub when it next starts. */
    private void rate(String node, long bytesPerSecond) throws IOException {
        AvroFile.writeUnsynced(
                Files.createDirectories(folder.resolve(node + "/cache")).resolve("rates.avro"),
                new Throughputs(Map.of("", new Throughput(bytesPerSecond, 1000L))));
    }
}
