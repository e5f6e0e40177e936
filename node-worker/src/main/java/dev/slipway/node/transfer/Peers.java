package dev.slipway.node.transfer;

import java.util.List;

/**
 * The base URLs of the nodes to ask for an artifact, best first.
 *
 * @param awaited have it or are about to fetch it
 * @param holders have the digest, but perhaps not for this asker. They may be waiting for it, so it never waits for them.
 */
public record Peers(List<String> awaited, List<String> holders) {

    public static final Peers NONE = new Peers(List.of(), List.of());

    public Peers {
        awaited = List.copyOf(awaited);
        holders = List.copyOf(holders);
    }

    public boolean isEmpty() {
        return awaited.isEmpty() && holders.isEmpty();
    }
}
