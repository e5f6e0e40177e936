package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Retries;
import dev.slipway.origin.Fault;
import dev.slipway.schemas.status.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where one flist's blocks are to be had: from peers, and else from the stores that its routes name. Thread-safe. */
final class Stores implements AutoCloseable {

    private final List<Flist.Route> routes;
    private final Map<String, Store> byUrl = new HashMap<>();
    private final PeerBlocks peers;
    private final Retries retries;

    /** Those that have failed in a way that may pass are asked last, or each block would wait for a dead one. */
    private final Set<Store> ailing = ConcurrentHashMap.newKeySet();

    Stores(List<Flist.Route> routes, StoreKinds kinds, PeerBlocks peers, Retries retries) {
        this.routes = routes;
        this.peers = peers;
        this.retries = retries;
        routes.forEach(route -> byUrl.computeIfAbsent(route.url(), kinds::open));
    }

    /** From the first that has it whole. */
    byte[] fetch(Block block, LongConsumer received) throws StepFailure, InterruptedException {
        Optional<byte[]> shared = peers.fetch(block, received);
        return shared.isPresent()
                ? shared.get()
                : retries.run("the block " + block.id(), reached -> fromAStore(block, reached.andThen(received)));
    }

    @Override
    public void close() {
        peers.close();
        byUrl.values().forEach(Store::close);
    }

    private byte[] fromAStore(Block block, LongConsumer received) throws Fault, InterruptedException {
        Map<Boolean, List<Store>> byAilment = routes.stream()
                .filter(route -> route.has(block))
                .map(route -> byUrl.get(route.url()))
                .collect(Collectors.partitioningBy(ailing::contains));
        Fault worst = Fault.permanent(ErrorCode.BAD_ARTIFACT, "no route to it");
        for (Store store :
                Stream.of(false, true).map(byAilment::get).flatMap(List::stream).toList()) {
            try {
                byte[] stored = store.get(block, received);
                if (block.isStoredAs(stored)) {
                    return stored;
                }
                throw Fault.permanent(ErrorCode.CHECKSUM_MISMATCH, "other bytes in its place");
            } catch (Fault fault) {
                if (fault.code() == null) {
                    ailing.add(store);
                }
                // One store that may yet come back is reason enough to try again.
                worst = worst.code() == null ? worst : fault;
            }
        }
        throw worst;
    }
}
