package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.delta.Offer;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Glimpse;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.plan.Artifact;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Works out which deltas a node will ask for when one artifact follows another. It may ask their hub. */
@Component
final class Changes {
    private static final List<String> PLATFORMS = List.of("linux/amd64", "linux/arm64");
    private static final Duration SILENCE = Duration.ofSeconds(10);

    record Change(Piece base, Piece target) {}

    private final Originals originals;
    private final Hubs hubs;

    Changes(Originals originals, Hubs hubs) {
        this.originals = originals;
        this.hubs = hubs;
    }

    List<Change> between(Piece base, Artifact wanted) throws IOException, InterruptedException {
        Optional<Piece> pinned = Piece.whole(base.environment(), wanted);
        boolean needsNoHub = base.kind() != Piece.Kind.IMAGE
                && pinned.filter(target -> target.kind() == Piece.Kind.BLOB).isPresent();
        // The orchestrator has yet to accept the request, so no host is asked that was not asked before.
        if (!needsNoHub && !base.isBeside(wanted)) {
            return List.of();
        }
        Optional<Piece> target = (pinned.isPresent() ? pinned : lookUp(base, wanted))
                .filter(piece -> !originals.digestOf(piece).orElse(piece.id()).equals(base.id()));
        if (target.isEmpty()) {
            return List.of();
        }
        return base.kind() == Piece.Kind.IMAGE
                ? betweenImages(base, target.get())
                : List.of(new Change(base, target.get()));
    }

    /** What a tag or a URL gives now. A file that has only a time of change would be fetched again for the node. */
    private Optional<Piece> lookUp(Piece base, Artifact wanted) throws DeltaException, InterruptedException {
        if (base.kind() == Piece.Kind.IMAGE) {
            var image = new Piece(base.environment(), wanted, Piece.Kind.IMAGE, "");
            return hubs.digestOfTag(image).map(digest -> image.with(Piece.Kind.IMAGE, digest));
        }
        var file = new Piece(base.environment(), wanted, Piece.Kind.UNPINNED, "");
        try (Origin origin = hubs.originOf(file)) {
            return Optional.of(Glimpse.of(origin, SILENCE))
                    .filter(glimpse ->
                            glimpse.version() != null && glimpse.version().isStrong())
                    .map(Glimpse::fingerprint)
                    .map(fingerprint -> file.with(Piece.Kind.UNPINNED, fingerprint));
        } catch (Fault fault) {
            throw new DeltaException(fault.getMessage());
        }
    }

    /** The platform is the first of which a layer is here, since a node or a bundle has needed that. */
    private List<Change> betweenImages(Piece base, Piece target) throws IOException, InterruptedException {
        for (String platform : PLATFORMS) {
            List<Manifest.Part> before = layersOf(base, platform);
            if (before.stream().anyMatch(layer -> originals.find(layer.piece()).isPresent())) {
                List<Manifest.Part> after = layersOf(target, platform);
                List<Manifest.Part> gone = onlyIn(before, after);
                return onlyIn(after, before).stream()
                        .flatMap(layer -> gone.stream()
                                .min(Comparator.comparingDouble(
                                        old -> Math.abs(Math.log((double) old.size() / layer.size()))))
                                .map(nearest -> new Change(nearest.piece(), layer.piece()))
                                .stream())
                        .toList();
            }
        }
        return List.of();
    }

    /** Those that are worth a delta, of the platform's first variant. */
    private List<Manifest.Part> layersOf(Piece image, String platform) throws IOException, InterruptedException {
        Piece piece = image;
        for (int depth = 0; depth <= Manifest.MOST_NESTED_INDEXES; depth++) {
            List<Manifest.Part> parts =
                    Manifest.partsOf(piece, originals.obtain(piece).file(), platform);
            if (parts.isEmpty() || parts.get(0).piece().kind() == Piece.Kind.LAYER) {
                return parts.stream()
                        .filter(layer -> layer.size() >= Offer.SMALLEST_FILE)
                        .toList();
            }
            piece = parts.get(0).piece();
        }
        return List.of();
    }

    private static List<Manifest.Part> onlyIn(List<Manifest.Part> these, List<Manifest.Part> others) {
        Set<String> digests = others.stream().map(layer -> layer.piece().id()).collect(Collectors.toSet());
        return these.stream()
                .filter(layer -> !digests.contains(layer.piece().id()))
                .toList();
    }
}
