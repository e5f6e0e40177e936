package dev.slipway.node.transfer;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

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

    List<String> all() {
        return Stream.concat(awaited.stream(), holders.stream()).toList();
    }

    Peers without(Set<String> some) {
        return new Peers(
                awaited.stream().filter(peer -> !some.contains(peer)).toList(),
                holders.stream().filter(peer -> !some.contains(peer)).toList());
    }
}
