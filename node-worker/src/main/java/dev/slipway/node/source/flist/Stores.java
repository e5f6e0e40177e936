package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Retries;
import dev.slipway.node.transfer.origin.Credentials;
import dev.slipway.node.transfer.origin.Fault;
import dev.slipway.node.transfer.origin.HttpOrigins;
import dev.slipway.node.transfer.origin.HttpService;
import dev.slipway.node.transfer.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** The HTTP stores that one flist's routes name. Thread-safe. */
final class Stores implements AutoCloseable {

    private static final int NOT_FOUND = 404;

    private final List<Flist.Route> routes;
    private final Map<String, HttpService> services = new HashMap<>();
    private final Retries retries;

    /** @param credentials for a store's URL */
    Stores(List<Flist.Route> routes, HttpOrigins http, Function<Url, Credentials> credentials, Retries retries) {
        this.routes = routes;
        this.retries = retries;
        for (Flist.Route route : routes) {
            Url.parse(route.url())
                    .ifPresent(url -> services.put(
                            route.url(), new HttpService(http.pinned(url, credentials.apply(url)), retries.silence())));
        }
    }

    /** Throws unless an HTTP store has each of these, so that nothing is fetched in vain. */
    void requireRoutesFor(Collection<Block> blocks) throws StepFailure {
        for (Block block : blocks) {
            if (storesOf(block).isEmpty()) {
                String others = routes.stream()
                        .filter(route -> route.has(block))
                        .map(route -> Flist.quoted(route.url().split(":", 2)[0]))
                        .distinct()
                        .limit(5)
                        .collect(Collectors.joining(" and "));
                throw Flist.bad(
                        "an http or https store for the block " + block.id(),
                        others.isEmpty()
                                ? "no route to it"
                                : "only stores of the kind " + others + ", which are not supported");
            }
        }
    }

    /** From the first store that has it whole. */
    byte[] fetch(Block block, LongConsumer received) throws StepFailure, InterruptedException {
        return retries.run("the block " + block.id(), reached -> {
            Fault worst = Fault.permanent(ErrorCode.BAD_ARTIFACT, "no route to it");
            for (HttpService store : storesOf(block)) {
                try {
                    return fetch(block, store, reached.andThen(received));
                } catch (Fault fault) {
                    // One store that may yet come back is reason enough to try again.
                    worst = worst.code() == null ? worst : fault;
                }
            }
            throw worst;
        });
    }

    @Override
    public void close() {
        services.values().forEach(HttpService::close);
    }

    private static byte[] fetch(Block block, HttpService store, LongConsumer received)
            throws Fault, InterruptedException {
        HttpService.Reply reply =
                store.get("/" + block.id().substring(0, 2) + "/" + block.id(), Block.MAX_STORED_BYTES, received);
        if (reply.status() == NOT_FOUND) {
            reply = store.get("/" + block.id(), Block.MAX_STORED_BYTES, received);
        }
        if (!block.isStoredAs(reply.content())) {
            throw Fault.permanent(
                    ErrorCode.CHECKSUM_MISMATCH, "bytes with the BLAKE2b-256 " + Block.hash(reply.content()));
        }
        return reply.content();
    }

    private List<HttpService> storesOf(Block block) {
        return routes.stream()
                .filter(route -> route.has(block))
                .map(route -> services.get(route.url()))
                .filter(Objects::nonNull)
                .toList();
    }
}
