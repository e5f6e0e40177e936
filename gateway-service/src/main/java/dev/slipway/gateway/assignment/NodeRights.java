package dev.slipway.gateway.assignment;

import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The artifacts that a linked node may have: those of its own assignments. */
@Component
public final class NodeRights {

    private final AssignmentCopy assignments;
    private final NodeKeys keys;

    NodeRights(AssignmentCopy assignments, NodeKeys keys) {
        this.assignments = assignments;
        this.keys = keys;
    }

    /** A node says what digest a URL has, so only an upload or a build opens a blob. */
    public boolean mayFetchBlob(String node, String sha256) {
        return assignments.holds(() -> sources(assignments.of(node))
                .filter(source -> source.getKind() == SourceKind.BLOB || source.getKind() == SourceKind.GIT)
                .anyMatch(source -> sha256.equals(source.getSha256())));
    }

    public boolean mayUploadABuild(String node) {
        return assignments.holds(
                () -> sources(assignments.of(node)).anyMatch(source -> source.getKind() == SourceKind.GIT));
    }

    /** What the node with this key may get from a peer. */
    public PeerRights ofPeer(String pin, String sha256) {
        Optional<String> node = keys.findValid(pin).map(Token::getSubject);
        if (node.isEmpty()) {
            return new PeerRights(false, List.of());
        }
        boolean assigned = assignments.holds(
                () -> sources(assignments.of(node.get())).anyMatch(source -> sha256.equals(source.getSha256())));
        List<String> pulling = assignments.of(node.get()).stream()
                .filter(one -> sources(List.of(one)).anyMatch(source -> source.getKind() == SourceKind.IMAGE))
                .map(Assignment::getEnvironment)
                .distinct()
                .toList();
        return new PeerRights(assigned, pulling);
    }

    private static Stream<Source> sources(List<Assignment> assignments) {
        return assignments.stream()
                .flatMap(assignment -> assignment.getGenerations().stream())
                .flatMap(generation ->
                        Stream.ofNullable(generation.getDefinition().getArtifact()))
                .map(Artifact::getSource);
    }
}
