package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Url;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out where a source's bytes can be had. */
record Candidates(Membership membership, HttpOrigins http) {

    /** Best first. Only a digest makes bytes from a peer or a mirror safe, so without one there is only the hub. */
    List<Candidate> of(Fetch fetch) throws StepFailure {
        Source source = fetch.source();
        List<Candidate> candidates = peers(fetch);
        switch (source.getKind()) {
            case URL, FLIST -> candidates.addAll(hubAndMirrors(fetch));
            case BLOB -> candidates.add(gateway(source));
            case GIT -> {
                // What a node has built is an upload like any other, but a cluster may do with peers alone.
                // The gateway gives a node any blob, and so is asked only for what the asker is known to have a right
                // to.
                if (fetch.access().isAny() && (gateway().isPresent() || candidates.isEmpty())) {
                    candidates.add(gateway(source));
                }
            }
            default ->
                throw new StepFailure(
                        ErrorCode.INTERNAL, "expected a URL or a blob to download and found " + source.getKind());
        }
        return candidates;
    }

    /** For a source whose protocol the caller knows. */
    List<Candidate> of(Fetch fetch, Origin hub) {
        List<Candidate> candidates = peers(fetch);
        candidates.add(new Candidate(hub, false));
        return candidates;
    }

    private List<Candidate> peers(Fetch fetch) {
        Source source = fetch.source();
        List<Candidate> candidates = new ArrayList<>();
        if (source.getSha256() != null) {
            List<String> awaited = fetch.peers().awaited();
            String path = PeerServer.BLOBS + source.getSha256();
            Stream.concat(
                            fetch.peers().holders().stream()
                                    .filter(peer -> !awaited.contains(peer))
                                    .map(peer ->
                                            membership.peer(peer, path + PeerRequests.query(fetch.access(), false))),
                            awaited.stream()
                                    .map(peer ->
                                            membership.peer(peer, path + PeerRequests.query(fetch.access(), true))))
                    .flatMap(Optional::stream)
                    .forEach(peer -> candidates.add(new Candidate(peer, true)));
        }
        return candidates;
    }

    /** A mirror on another host sees the secret only if it asks for a login. */
    private List<Candidate> hubAndMirrors(Fetch fetch) throws StepFailure {
        Url hub = parse(fetch.source().getLocation());
        List<Url> urls = new ArrayList<>(List.of(hub));
        boolean pinned = fetch.source().getSha256() != null;
        // A mirror that was left in the plan along with the digest would answer for the new URL.
        if (pinned && !Sources.isStale(fetch.source())) {
            for (String mirror : fetch.source().getMirrors()) {
                urls.add(parse(mirror));
            }
        }
        String secret = fetch.credential();
        return urls.stream()
                .map(url -> {
                    Credentials credentials =
                            secret == null ? Credentials.NONE : Credentials.ofSecret(secret, url.isSameSite(hub));
                    return pinned ? http.pinned(url, credentials) : http.external(url, credentials);
                })
                .map(origin -> new Candidate(origin, false))
                .toList();
    }

    private Candidate gateway(Source source) throws StepFailure {
        return new Candidate(
                membership
                        .gateway(PeerServer.BLOBS + source.getSha256())
                        .orElseThrow(
                                () -> new StepFailure(
                                        ErrorCode.ARTIFACT_NOT_FOUND,
                                        "expected a URL in slipway.node.gateway-url on the node, to fetch an upload from, and found none")),
                false);
    }

    Optional<HttpOrigin> gateway() {
        return membership.gateway("");
    }

    private static Url parse(String location) throws StepFailure {
        return Url.parse(location)
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.ARTIFACT_NOT_FOUND,
                        "expected an http or https URL and found " + Locations.redact(location)));
    }
}
