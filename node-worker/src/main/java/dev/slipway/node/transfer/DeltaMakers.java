package dev.slipway.node.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.origin.Glimpse;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.topic.AssignmentKey;
import java.net.URL;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out who may have a delta for an order, and what to ask each. */
record DeltaMakers(Membership membership, String node) {
    static final String PATH = "/v1/deltas";

    /** @param question a query */
    record Maker(String name, HttpOrigin origin, String question, boolean isPeer) {
        /** Whether its word on what a digest stands for is taken. */
        boolean isBelieved() {
            return !isPeer && origin.isTamperProof();
        }
    }

    /** Whether there is anyone to ask, as far as can be told without a request. */
    boolean existFor(DeltaFetches.Order order) {
        return gatewayFor(order.fetch()).isPresent() || order.sources().stream().anyMatch(Candidate::peer);
    }

    /** @param fingerprint that of a {@link Glimpse}, which stands in for a digest that is not known yet */
    List<Maker> of(DeltaFetches.Order order, @Nullable String fingerprint) {
        Fetch fetch = order.fetch();
        String pin = fetch.source().getSha256();
        String bases = order.bases().stream().map(Cache.Used::sha256).collect(Collectors.joining(","));
        List<Maker> makers = new ArrayList<>();
        gatewayFor(fetch)
                .filter(gateway -> pin != null || (fingerprint != null && gateway.isTamperProof()))
                .ifPresent(gateway -> makers.add(new Maker(
                        "the gateway",
                        gateway,
                        "?" + (pin != null ? "to=" + pin : "fingerprint=" + fingerprint) + "&from=" + bases + "&"
                                + instanceOf(order.id()) + repositoryOf(fetch.source()),
                        false)));
        String receipts = fetch.access().isAny()
                ? ""
                : "&receipts=" + String.join(",", fetch.access().receipts());
        for (String peer : pin == null
                ? List.<String>of()
                : fetch.peers().all().stream().distinct().toList()) {
            membership
                    .peer(peer, PATH)
                    .ifPresent(origin -> makers.add(new Maker(
                            "the peer " + origin.name().replace(PATH, ""),
                            origin,
                            "?to=" + pin + "&from=" + bases + receipts,
                            true)));
        }
        return makers;
    }

    Optional<Origin> copyOf(Source source, GenerationId id) {
        boolean fetched = source.getKind() == SourceKind.URL || source.getKind() == SourceKind.IMAGE;
        return membership
                .gateway(PATH)
                .filter(gateway -> fetched && Receipts.areNeedless(source))
                .map(gateway -> gateway.below("/copies/sha256:" + source.getSha256() + "?" + instanceOf(id)));
    }

    private Optional<HttpOrigin> gatewayFor(Fetch fetch) {
        boolean worthAsking = switch (fetch.source().getKind()) {
            case BLOB -> true;
            case GIT -> fetch.access().isAny();
            // From this very machine it would be no faster than the node is.
            case URL, IMAGE -> !membership.isBesideItsGateway();
            default -> false;
        };
        return worthAsking ? membership.gateway(PATH) : Optional.empty();
    }

    private String instanceOf(GenerationId id) {
        return "assignment=" + new AssignmentKey(node, id.environment(), id.workload(), id.replica()) + "&generation="
                + id.number();
    }

    /** A node's settings say where a short name leads, and the gateway must not take its login elsewhere. */
    private static String repositoryOf(Source source) {
        return source.getKind() == SourceKind.IMAGE
                ? "&repository=" + URLEncoder.encode(source.getLocation().replaceFirst("/blobs/[^/]*$", ""), UTF_8)
                : "";
    }
}
