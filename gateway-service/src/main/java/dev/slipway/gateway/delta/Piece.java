package dev.slipway.gateway.delta;

import dev.slipway.origin.Url;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import java.net.URL;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One file of an artifact that an environment names.
 *
 * @param id its digest, or for UNPINNED the fingerprint of what a node has seen at the URL
 */
record Piece(String environment, Artifact artifact, Kind kind, String id) {
    enum Kind {
        /** An upload or a build, to which the environment has a right. */
        BLOB,
        FILE,
        UNPINNED,
        /** The manifest or the index that the plan pins. */
        IMAGE,
        /** One that an index names. */
        MANIFEST,
        /** Or an image's configuration. */
        LAYER
    }

    /** What the source's digest stands for. Empty if the gateway cannot get at that. */
    static Optional<Piece> whole(String environment, Artifact artifact) {
        Source source = artifact.getSource();
        Kind kind = switch (source.getKind()) {
            case BLOB -> Kind.BLOB;
            // Anyone can write a digest as the pin of a build.
            case GIT, BUILD -> Receipts.areNeedless(source) ? Kind.BLOB : null;
            case URL -> Kind.FILE;
            case IMAGE -> Kind.IMAGE;
            default -> null;
        };
        return kind == null || source.getSha256() == null || Sources.isStale(source)
                ? Optional.empty()
                : Optional.of(new Piece(environment, artifact, kind, source.getSha256()));
    }

    /** The whole, and the upload that it is built from. */
    static Stream<Piece> allOf(String environment, Artifact artifact) {
        return Stream.concat(
                whole(environment, artifact).stream(),
                Sources.upload(artifact.getSource())
                        .map(upload -> new Piece(environment, artifact, Kind.BLOB, upload))
                        .stream());
    }

    Piece with(Kind other, String otherId) {
        return new Piece(environment, artifact, other, otherId);
    }

    /** The whole itself, or what may be a part of it. */
    Optional<Piece> partWith(String sha256) {
        return id.equals(sha256)
                ? Optional.of(this)
                : Optional.of(with(Kind.LAYER, sha256)).filter(layer -> kind == Kind.IMAGE);
    }

    /** A node's default registry may not be the gateway's. */
    static boolean hasALoginForNoRegistry(Artifact artifact) {
        return artifact.getSource().getKind() == SourceKind.IMAGE
                && artifact.getAuth() != null
                && !ImageName.namesItsRegistry(artifact.getSource().getLocation());
    }

    /** Whether both are at one host or in one repository, with one login. */
    boolean isBeside(Artifact other) {
        String here = source().getLocation();
        String there = other.getSource().getLocation();
        if (!Objects.equals(artifact.getAuth(), other.getAuth())
                || source().getKind() != other.getSource().getKind()) {
            return false;
        }
        return switch (source().getKind()) {
            case URL ->
                Url.parse(here)
                        .flatMap(url -> Url.parse(there).filter(url::isSameSite))
                        .isPresent();
            case IMAGE ->
                ImageName.withoutVersion(here).equals(ImageName.withoutVersion(there))
                        && !hasALoginForNoRegistry(other);
            default -> false;
        };
    }

    Source source() {
        return artifact.getSource();
    }

    boolean isPartOfAnImage() {
        return kind == Kind.MANIFEST || kind == Kind.LAYER;
    }

    /** Whether the environment is known to have a right to it, and so needs no receipt. */
    boolean isConfirmed() {
        return kind == Kind.BLOB || (!isPartOfAnImage() && Receipts.areNeedless(source()));
    }

    /** As a node would work them out. The first is the one that fetching it earns. */
    List<String> receipts() {
        boolean hasSecret = artifact.getAuth() != null;
        return isPartOfAnImage()
                ? Receipts.forSubject(environment, Receipts.IMAGE_PART, !hasSecret)
                : Receipts.forSource(environment, source(), hasSecret);
    }

    /** Its source may hold a login. */
    @Override
    public String toString() {
        return kind + " " + id;
    }
}
