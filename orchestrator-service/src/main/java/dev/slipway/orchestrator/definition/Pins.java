package dev.slipway.orchestrator.definition;

import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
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
        Map<String, Workload> deployed = Plans.byName(current);
        List<Source> confirmed = current.getWorkloads().stream()
                .filter(Pins::isConfirmed)
                .flatMap(workload -> Plans.source(workload).stream())
                .toList();
        return Plans.of(target.getWorkloads().stream()
                .map(workload -> {
                    String name = workload.getName();
                    Optional<Source> before =
                            Optional.ofNullable(deployed.get(name)).flatMap(Plans::source);
                    return Plans.source(workload)
                            .map(source -> stateOf(source, before, confirmed, sha256 -> runs.test(name, sha256)))
                            .map(state -> with(state, workload))
                            .orElse(workload);
                })
                .toList());
    }

    /** Also true without an artifact. */
    public static boolean isConfirmed(Workload workload) {
        return Plans.source(workload)
                .map(source -> source.getPinState() == PinState.CONFIRMED)
                .orElse(true);
    }

    public static Workload confirmed(Workload workload) {
        return isConfirmed(workload) ? workload : with(PinState.CONFIRMED, workload);
    }

    private static Workload with(PinState state, Workload workload) {
        Source source = Plans.source(workload).orElseThrow();
        return Plans.withSource(
                workload, Source.newBuilder(source).setPinState(state).build());
    }

    private static PinState stateOf(
            Source source, Optional<Source> before, List<Source> confirmed, Predicate<String> runs) {
        String sha256 = source.getSha256();
        // A blob's name is its digest, and the gateway has checked the sender's right to it.
        if (source.getKind() == SourceKind.BLOB || confirmed.stream().anyMatch(known -> repeats(source, known))) {
            return PinState.CONFIRMED;
        } else if (before.filter(old -> repeats(source, old)).isPresent()) {
            return PinState.UNCONFIRMED;
        } else if (before.filter(old -> keepsRevision(source, old)).isPresent()) {
            return PinState.STALE_REVISION;
        }
        boolean keepsDigest =
                sha256 != null && (before.map(Source::getSha256).equals(Optional.of(sha256)) || runs.test(sha256));
        return keepsDigest ? PinState.STALE_DIGEST : PinState.UNCONFIRMED;
    }

    private static boolean repeats(Source source, Source known) {
        boolean pinned = source.getSha256() != null || source.getRevision() != null;
        return pinned && Plans.names(withoutDigestInName(source), withoutDigestInName(known));
    }

    /** A new login, build command or output does not change which commit is meant. */
    private static boolean keepsRevision(Source source, Source old) {
        return source.getRevision() != null
                && source.getRevision().equals(old.getRevision())
                && !movableName(source).equals(movableName(old));
    }

    private static List<String> movableName(Source source) {
        Git git = source.getGit();
        return git == null
                ? List.of(source.getLocation())
                : List.of(Locations.redact(source.getLocation()), git.getRef());
    }

    /** An image's digest means the same in its name as beside it. */
    private static Source withoutDigestInName(Source source) {
        return source.getKind() == SourceKind.IMAGE
                ? Source.newBuilder(source)
                        .setLocation(source.getLocation().split("@", 2)[0])
                        .build()
                : source;
    }
}
