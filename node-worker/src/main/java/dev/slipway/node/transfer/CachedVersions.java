package dev.slipway.node.transfer;

import dev.slipway.origin.Origin;
import dev.slipway.origin.Version;
import dev.slipway.schemas.cache.Lookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the cache has of a download already, by the name that each source gave it. One conditional request can then show
 * that the source still has it and lets the asker in. A source is only ever believed about what it has itself sent, or a
 * peer about its receipts. Guarded by the download's lock.
 */
final class CachedVersions implements Hold {

    private final DownloadTarget wanted;
    private final Cache cache;
    private final Lookups lookups;
    private final Map<Origin, Lookup> byOrigin = new HashMap<>();
    private final List<Hold> holds = new ArrayList<>();

    CachedVersions(DownloadTarget wanted, Cache cache, Lookups lookups) {
        this.wanted = wanted;
        this.cache = cache;
        this.lookups = lookups;
    }

    void add(Candidate candidate) {
        String pin = wanted.sha256();
        Optional<Lookup> known = pin != null && candidate.peer()
                ? Optional.of(new Lookup(PeerRequests.etagOf(pin), PeerServer.BLOBS + pin, pin))
                : lookups.find(Lookups.nameOf(candidate.origin()))
                        .filter(lookup -> pin == null || pin.equals(lookup.getSha256()));
        known.ifPresent(lookup -> {
            holds.add(cache.hold(lookup.getSha256()));
            if (cache.contains(lookup.getSha256())) {
                byOrigin.put(candidate.origin(), lookup);
            }
        });
    }

    Optional<Version> versionAt(Origin origin) {
        return Optional.ofNullable(byOrigin.get(origin)).map(lookup -> new Version(lookup.getEtag(), lookup.getPath()));
    }

    Optional<String> digestAt(Origin origin) {
        return Optional.ofNullable(byOrigin.get(origin)).map(Lookup::getSha256);
    }

    boolean isEmpty() {
        return byOrigin.isEmpty();
    }

    /** Bytes have begun to arrive, so nothing more is asked conditionally. */
    void forget() {
        byOrigin.clear();
    }

    @Override
    public void close() {
        holds.forEach(Hold::close);
    }
}
