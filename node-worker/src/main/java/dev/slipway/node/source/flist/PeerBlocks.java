package dev.slipway.node.source.flist;

import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Asks other nodes for blocks before the stores are. One that fails or gives wrong bytes is not asked again. Thread-safe. */
final class PeerBlocks implements AutoCloseable {

    private static final int OK = 200;
    private static final int ON_ITS_WAY = 202;
    private static final int NOT_FOUND = 404;
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** In which a peer that was told at the same moment has read the flist. */
    private static final Duration TIME_TO_BEGIN = Duration.ofSeconds(3);

    /** How long a peer may go without passing on any block, and still be waited for. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private record Peer(HttpService service, boolean awaited, AtomicLong gaveAt) {}

    private final List<Peer> all = new ArrayList<>();
    private final List<Peer> asked = new CopyOnWriteArrayList<>();
    private final String query;
    private final long began = AwakeClock.nanoTime();
    private final Duration patience;

    PeerBlocks(Transfers transfers, Peers peers, Access access, Duration silence) {
        query = "?receipts=" + String.join(",", access.receipts());
        patience = silence.compareTo(PATIENCE) < 0 ? silence : PATIENCE;
        transfers
                .shelvesOf(peers)
                .forEach((url, origin) -> all.add(new Peer(
                        new HttpService(origin, patience), peers.awaited().contains(url), new AtomicLong(began))));
        asked.addAll(all);
    }

    Optional<byte[]> fetch(Block block, LongConsumer received) throws InterruptedException {
        for (boolean worthWaiting = true; worthWaiting && !asked.isEmpty(); ) {
            worthWaiting = false;
            for (Peer peer : List.copyOf(asked)) {
                try {
                    HttpService.Reply reply =
                            peer.service.get("/" + block.id() + query, Block.MAX_STORED_BYTES, received);
                    if (reply.status() == OK && block.isStoredAs(reply.content())) {
                        peer.gaveAt.set(AwakeClock.nanoTime());
                        return Optional.of(reply.content());
                    } else if (reply.status() == ON_ITS_WAY) {
                        worthWaiting |= peer.awaited
                                && AwakeClock.since(peer.gaveAt.get()).compareTo(patience) < 0;
                    } else if (reply.status() == NOT_FOUND) {
                        worthWaiting |= peer.awaited && AwakeClock.since(began).compareTo(TIME_TO_BEGIN) < 0;
                    } else {
                        asked.remove(peer);
                    }
                } catch (Fault e) {
                    asked.remove(peer);
                }
            }
            Thread.sleep(worthWaiting ? PAUSE.toMillis() : 0);
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        all.forEach(peer -> peer.service.close());
    }
}
