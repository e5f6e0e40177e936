package dev.slipway.orchestrator.plan;

import dev.slipway.schemas.plan.Locations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Decides how far a plan's digests and revisions can be believed. Anyone can write one, and an edit can leave an old one
 * behind, so a pin is confirmed only once the environment has had that content from that source.
 */
public final class Pins {

    private Pins() {}

    /**
     * The target with a {@link PinState} for each source, in place of whatever it had.
     *
     * @param runs given a workload's name and a digest, whether an instance has it, as after a rollback that fell short
     */
    public static Plan assess(Plan target, Plan current, BiPredicate<String, String> runs) {
        Map<String, Workload> deployed = current.byName();
        List<Source> confirmed = current.workloads().stream()
                .filter(Workload::isConfirmed)
                .flatMap(workload -> workload.source().stream())
                .toList();
        return target.map(workload -> {
            String name = workload.name();
            Optional<Source> before = Optional.ofNullable(deployed.get(name)).flatMap(Workload::source);
            return workload.source()
                    .map(source -> stateOf(source, before, confirmed, sha256 -> runs.test(name, sha256)))
                    .map(workload::withPinState)
                    .orElse(workload);
        });
    }

    private static PinState stateOf(
            Source source, Optional<Source> before, List<Source> confirmed, Predicate<String> runs) {
        String sha256 = source.sha256();
        // A blob's name is its digest, and the gateway has checked the sender's right to it.
        if (source.kind() == SourceKind.BLOB || confirmed.stream().anyMatch(known -> repeats(source, known))) {
            return PinState.CONFIRMED;
        } else if (before.filter(old -> repeats(source, old)).isPresent()) {
            return PinState.UNCONFIRMED;
        } else if (before.filter(old -> keepsRevision(source, old)).isPresent()) {
            return PinState.STALE_REVISION;
        }
        boolean keepsDigest =
                sha256 != null && (before.map(Source::sha256).equals(Optional.of(sha256)) || runs.test(sha256));
        return keepsDigest ? PinState.STALE_DIGEST : PinState.UNCONFIRMED;
    }

    private static boolean repeats(Source source, Source known) {
        boolean pinned = source.sha256() != null || source.revision() != null;
        return pinned && withoutDigestInName(source).names(withoutDigestInName(known));
    }

    /** A new login, build command or output does not change which commit is meant. */
    private static boolean keepsRevision(Source source, Source old) {
        return source.revision() != null
                && source.revision().equals(old.revision())
                && !movableName(source).equals(movableName(old));
    }

    private static List<String> movableName(Source source) {
        Git git = source.git();
        return git == null ? List.of(source.location()) : List.of(Locations.redact(source.location()), git.ref());
    }

    /** An image's digest means the same in its name as beside it. */
    private static Source withoutDigestInName(Source source) {
        return source.kind() == SourceKind.IMAGE
                ? source.withLocation(source.location().split("@", 2)[0])
                : source;
    }
}
