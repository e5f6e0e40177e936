package dev.slipway.schemas.plan;

import static java.util.Objects.requireNonNull;

import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The rules on sources that the gateway and the orchestrator must agree on. */
public final class Sources {

    /** The file name of a source that gives none. */
    public static final String UNNAMED = "artifact";

    /** Keeps an environment's view small. A longer URL is one that no hook follows by default. */
    private static final int LONGEST_WRITTEN = 500;

    private Sources() {}

    public static boolean suits(SourceKind kind, WorkloadType type) {
        return switch (kind) {
            case IMAGE, BUILD -> type == WorkloadType.CONTAINER;
            case FLIST -> type == WorkloadType.CONTAINER || type == WorkloadType.PROCESS;
            case GLANCE -> type == WorkloadType.VM || type == WorkloadType.PROCESS;
            case URL, BLOB -> type != WorkloadType.CONTAINER;
            case GIT -> true;
            case UNKNOWN -> false;
        };
    }

    /** Whether a node makes its content. */
    public static boolean isBuilt(Source source) {
        return source.getKind() == SourceKind.GIT || source.getKind() == SourceKind.BUILD;
    }

    /** The digest of the upload that it is, or is built from. */
    public static Optional<String> upload(Source source) {
        return switch (source.getKind()) {
            case BLOB -> Optional.ofNullable(source.getSha256());
            case BUILD -> Optional.of(source.getLocation().substring("sha256:".length()));
            default -> Optional.empty();
        };
    }

    /** Equal for equal builds. It is stored as a part of digests, so it must not change. */
    public static List<Object> partsOf(Build build) {
        return Arrays.asList(
                new TreeMap<>(build.getEnv()),
                new TreeMap<>(build.getSecrets()),
                build.getCache(),
                build.getImage(),
                build.getDockerfile(),
                build.getContext(),
                build.getTarget());
    }

    /** Whether its pin was written for another source, and has yet to be checked against this one. */
    public static boolean isStale(Source source) {
        return source.getPinState() == PinState.STALE_DIGEST || source.getPinState() == PinState.STALE_REVISION;
    }

    /** The full refs that a ref in a plan may stand for, of which the first that exists counts. */
    public static List<String> fullRefs(String written) {
        return written.equals("HEAD") || written.startsWith("refs/")
                ? List.of(written)
                : List.of("refs/heads/" + written, "refs/tags/" + written);
    }

    /** For a plan as its author wrote it. */
    public static List<Interest> interests(Plan plan) {
        return plan.getWorkloads().stream()
                .flatMap(workload -> Stream.ofNullable(workload.getArtifact())
                        .filter(artifact -> artifact.getFollow() != null)
                        .map(Sources::interest))
                .distinct()
                .toList();
    }

    private static Interest interest(Artifact artifact) {
        Source source = artifact.getSource();
        String place = switch (source.getKind()) {
            case GIT -> requireNonNull(source.getGit()).getRef();
            case IMAGE -> source.getLocation();
            default -> source.getFileName();
        };
        String written = switch (source.getKind()) {
            case IMAGE -> source.getLocation();
            case URL -> Locations.redact(source.getLocation());
            default -> "";
        };
        return new Interest(
                requireNonNull(artifact.getFollow()),
                source.getKind(),
                place,
                source.getRevision(),
                written.length() > LONGEST_WRITTEN ? "" : written);
    }
}
