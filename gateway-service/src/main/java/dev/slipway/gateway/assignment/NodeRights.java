package dev.slipway.gateway.assignment;

import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * The artifacts that a linked node may have: those of its own assignments. The digest of any source but an upload may be
 * the node's own word, so that alone opens nothing.
 */
@Component
public final class NodeRights {

    /** The others may be reached with a right that no plan shows. */
    private static final Set<SourceKind> OPEN_TO_ALL = EnumSet.of(SourceKind.URL, SourceKind.FLIST, SourceKind.IMAGE);

    /** An artifact that a node has for an environment. */
    private record Use(String environment, Artifact artifact) {

        Source source() {
            return artifact.getSource();
        }

        boolean isUpload() {
            return source().getKind() == SourceKind.BLOB;
        }

        boolean isEntitledTo(Use other) {
            return environment.equals(other.environment)
                    || (OPEN_TO_ALL.contains(source().getKind())
                            && other.artifact.getAuth() == null
                            && source().getKind() == other.source().getKind()
                            && source().getLocation().equals(other.source().getLocation())
                            && source().getMirrors().equals(other.source().getMirrors()));
        }
    }

    private final AssignmentCopy assignments;
    private final NodeKeys keys;

    NodeRights(AssignmentCopy assignments, NodeKeys keys) {
        this.assignments = assignments;
        this.keys = keys;
    }

    /** @param isBuiltFor whether the blob is known to be the build of an environment's git source */
    public boolean mayFetchBlob(String node, String sha256, BiPredicate<String, Source> isBuiltFor) {
        return assignments.holds(() -> uses(node, sha256).stream()
                .anyMatch(use -> use.isUpload()
                        || (use.source().getKind() == SourceKind.GIT
                                && isBuiltFor.test(use.environment(), use.source()))));
    }

    public boolean mayUploadABuild(String node) {
        return assignments.holds(
                () -> sources(assignments.of(node)).anyMatch(source -> source.getKind() == SourceKind.GIT));
    }

    /** What the node with this key may get from the holder. */
    public PeerRights ofPeer(String holder, String pin, String sha256) {
        Optional<String> node = keys.findValid(pin).map(Token::getSubject);
        if (node.isEmpty()) {
            return new PeerRights(false, List.of());
        }
        boolean assigned = assignments.holds(() -> mayPass(uses(holder, sha256), uses(node.get(), sha256)));
        List<String> pulling = assignments.of(node.get()).stream()
                .filter(one -> sources(List.of(one)).anyMatch(source -> source.getKind() == SourceKind.IMAGE))
                .map(Assignment::getEnvironment)
                .distinct()
                .toList();
        return new PeerRights(assigned, pulling);
    }

    /** Every use counts, since a false digest also reaches the holder if that has a replica of the asker's workload. */
    private static boolean mayPass(List<Use> held, List<Use> asked) {
        return asked.stream().anyMatch(Use::isUpload)
                || (!held.isEmpty()
                        && held.stream().allMatch(use -> asked.stream().anyMatch(own -> own.isEntitledTo(use))));
    }

    private List<Use> uses(String node, String sha256) {
        return assignments.of(node).stream()
                .flatMap(assignment ->
                        artifacts(assignment).map(artifact -> new Use(assignment.getEnvironment(), artifact)))
                .filter(use -> sha256.equals(use.source().getSha256()))
                .toList();
    }

    private static Stream<Source> sources(List<Assignment> assignments) {
        return assignments.stream().flatMap(NodeRights::artifacts).map(Artifact::getSource);
    }

    private static Stream<Artifact> artifacts(Assignment assignment) {
        return assignment.getGenerations().stream()
                .flatMap(generation ->
                        Stream.ofNullable(generation.getDefinition().getArtifact()));
    }
}
