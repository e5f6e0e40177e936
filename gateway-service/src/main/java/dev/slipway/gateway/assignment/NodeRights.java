package dev.slipway.gateway.assignment;

import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.node.Errand;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Sources;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * The artifacts that a linked node may have: those of its own assignments. A pin that is not confirmed may be the node's
 * own word, so that opens only what came from the same source.
 */
@Component
public final class NodeRights {

    /** An artifact that a node has for an environment. */
    private record Use(String environment, Artifact artifact) {

        Source source() {
            return artifact.getSource();
        }

        /** As if it had a login, which its node may lend it. */
        Stream<String> receiptsFor(String sha256) {
            Stream<String> whole = sha256.equals(source().getSha256())
                    ? Receipts.forSource(environment, source(), true).stream()
                    : Stream.empty();
            // No assignment names an image's layers or an flist's blocks.
            return switch (source().getKind()) {
                case IMAGE ->
                    Stream.concat(whole, Receipts.forSubject(environment, Receipts.IMAGE_PART, false).stream());
                case FLIST ->
                    Stream.concat(whole, Receipts.forSubject(environment, Receipts.FLIST_BLOCK, false).stream());
                default -> whole;
            };
        }
    }

    private final AssignmentCopy assignments;
    private final NodeKeys keys;

    NodeRights(AssignmentCopy assignments, NodeKeys keys) {
        this.assignments = assignments;
        this.keys = keys;
    }

    public boolean mayFetchBlob(String node, String sha256) {
        return assignments.holds(() -> uses(node)
                        .map(Use::source)
                        .anyMatch(source -> Sources.upload(source).equals(Optional.of(sha256)))
                || confirmed(node, sha256).anyMatch(Sources::isBuilt));
    }

    /** While it has something to build, or volumes to pack. */
    public boolean mayUpload(String node) {
        return assignments.holds(() -> uses(node).anyMatch(use -> Sources.isBuilt(use.source()))
                || assignments.of(node).stream()
                        .flatMap(assignment -> assignment.getGenerations().stream())
                        .anyMatch(generation -> generation.getErrand() == Errand.PACK));
    }

    /** What the node with this key may get from another. */
    public PeerRights ofPeer(String pin, String sha256) {
        String node = keys.findValid(pin).map(Token::getSubject).orElse(null);
        if (node == null) {
            return new PeerRights(false, List.of());
        }
        boolean assigned = assignments.holds(
                () -> uses(node).anyMatch(use -> sha256.equals(use.source().getSha256())));
        return new PeerRights(
                assigned && confirmed(node, sha256).findAny().isPresent(),
                uses(node).flatMap(use -> use.receiptsFor(sha256)).distinct().toList());
    }

    private Stream<Source> confirmed(String node, String sha256) {
        return uses(node)
                .map(Use::source)
                .filter(source -> sha256.equals(source.getSha256()) && Receipts.areNeedless(source));
    }

    private Stream<Use> uses(String node) {
        return assignments.of(node).stream()
                .flatMap(assignment -> assignment.getGenerations().stream()
                        .flatMap(generation ->
                                Stream.ofNullable(generation.getDefinition().getArtifact()))
                        .map(artifact -> new Use(assignment.getEnvironment(), artifact)));
    }
}
