package dev.slipway.orchestrator.plan;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where an artifact's bytes come from. */
public record Source(
        SourceKind kind,
        String location,
        @Nullable String sha256,
        List<String> mirrors,
        String fileName,
        @Nullable Git git,
        @Nullable String revision,
        PinState pinState,
        @Nullable Build build) {

    /** Whether its pin was written for another source, and has yet to be checked against this one. */
    public boolean isStale() {
        return pinState == PinState.STALE_DIGEST || pinState == PinState.STALE_REVISION;
    }

    /** Whether this, as someone wrote it and perhaps without a digest, stands for one that is known. */
    public boolean names(Source known) {
        return place().equals(known.place())
                && (sha256 == null || sha256.equals(known.sha256))
                && (revision == null || revision.equals(known.revision));
    }

    /** Whether a node makes its content. */
    public boolean isBuilt() {
        return kind == SourceKind.GIT || kind == SourceKind.BUILD;
    }

    /** All but what pins it. */
    public List<Object> place() {
        return List.of(kind, location, Optional.ofNullable(git), Optional.ofNullable(build));
    }

    Source pinned(@Nullable String sha256, @Nullable String revision) {
        return new Source(
                kind,
                location,
                sha256,
                mirrors,
                fileName,
                git,
                revision,
                isStale() ? PinState.UNCONFIRMED : pinState,
                build);
    }

    Source onRef(String ref) {
        Git moved = git == null ? null : new Git(ref, git.build(), git.output());
        return new Source(kind, location, sha256, mirrors, fileName, moved, revision, pinState, build);
    }

    Source withLocation(String location) {
        return new Source(kind, location, sha256, mirrors, fileName, git, revision, pinState, build);
    }

    public Source withFileName(String fileName) {
        return new Source(kind, location, sha256, mirrors, fileName, git, revision, pinState, build);
    }

    public Source withBuild(@Nullable Build build) {
        return new Source(kind, location, sha256, mirrors, fileName, git, revision, pinState, build);
    }

    Source withPinState(PinState pinState) {
        return new Source(kind, location, sha256, mirrors, fileName, git, revision, pinState, build);
    }
}
