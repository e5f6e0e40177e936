package dev.slipway.node.source.build;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.RecipeLocks;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Sees to it that only what neither this node nor any other has built is built. Thread-safe. */
@Component
public final class SharedBuilds {

    /** What a kind of source does itself. */
    public interface Maker {

        /** Throws unless the environment could have made it, which is asked before it gets another's build. */
        default void requireRight() throws StepFailure, IOException, InterruptedException {}

        /** Returns a file that is moved into the cache. */
        Path make() throws StepFailure, IOException, InterruptedException;
    }

    public interface FromSource {
        CachedArtifact get() throws StepFailure, IOException, InterruptedException;
    }

    private final NodeSettings settings;
    private final Transfers transfers;
    private final RecipeLocks recipes = new RecipeLocks();

    SharedBuilds(NodeSettings settings, Transfers transfers) {
        this.settings = settings;
        this.transfers = transfers;
    }

    /** A pinned build comes from whoever has kept it. Tells the context the digest. */
    public CachedArtifact fetch(Source source, FetchContext context, FromSource otherwise)
            throws StepFailure, IOException, InterruptedException {
        String pin = source.getSha256();
        Optional<CachedArtifact> kept = pin == null || Sources.isStale(source)
                ? Optional.empty()
                : findKept(source, pin, context.requester().accessTo(source), context);
        CachedArtifact artifact = kept.isPresent() ? kept.get() : otherwise.get();
        if (pin != null && !pin.equals(artifact.sha256())) {
            artifact.close();
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected the build with sha256 %s, which the plan pins, and found that %s gives %s"
                            .formatted(
                                    pin,
                                    source.getPinState() == PinState.CONFIRMED
                                            ? "no node or gateway has it and building again"
                                            : "its source",
                                    artifact.sha256()));
        }
        context.verified(artifact.sha256());
        return artifact;
    }

    /**
     * A build with variables, a cache or images may hold what only its environment has, so no other gets it.
     *
     * @param source with its revision, if it has one
     * @param inputs what it is made from
     */
    public CachedArtifact buildOnce(Source source, List<Object> inputs, FetchContext context, Maker maker)
            throws StepFailure, IOException, InterruptedException {
        List<Object> parts = new ArrayList<>(inputs);
        Build build = source.getBuild();
        if (build != null) {
            parts.addAll(List.of(context.requester().environment(), Sources.partsOf(build)));
        }
        String recipe = JsonMapper.shared().writeValueAsString(parts);
        Access access = context.requester().accessTo(source);
        try (Hold unused = recipes.take(recipe, context);
                var claim = new Claim(transfers.gateway(), settings.id(), Sha256.of(recipe), context)) {
            Optional<String> built = claim.awaitResultOrTurn().or(() -> transfers.recall(recipe));
            Optional<CachedArtifact> known = Optional.empty();
            if (built.isPresent()) {
                if (source.getPinState() != PinState.CONFIRMED && !transfers.has(built.get(), access)) {
                    maker.requireRight();
                }
                known = findKept(source, built.get(), Access.ANY, context);
            }
            if (known.isPresent()) {
                context.note((source.getRevision() == null ? "The upload" : "Commit " + source.getRevision())
                        + " has been through this before, and that result is used");
            }
            CachedArtifact artifact = known.isPresent() ? known.get() : transfers.store(maker.make(), recipe);
            try {
                transfers.credit(artifact, access);
                claim.share(artifact);
            } catch (InterruptedException | RuntimeException e) {
                artifact.close();
                throw e;
            }
            return artifact;
        }
    }

    private Optional<CachedArtifact> findKept(Source source, String sha256, Access access, FetchContext context)
            throws StepFailure, InterruptedException {
        if (!access.isAny() && !transfers.has(sha256, access) && context.peers().isEmpty()) {
            return Optional.empty();
        }
        try {
            Source build = Source.newBuilder()
                    .setKind(SourceKind.GIT)
                    .setSha256(sha256)
                    .setLocation("what was made of " + Locations.redact(source.getLocation()))
                    .build();
            return Optional.of(context.download(build, access, null));
        } catch (StepFailure e) {
            if (e.code() == ErrorCode.NO_SPACE || (e.code() == ErrorCode.STALLED && access.isAny())) {
                throw e;
            }
            context.note(
                    access.isAny()
                            ? "It has to be made anew: " + e.getMessage()
                            : "No peer has the build for this environment, so its source is asked");
            return Optional.empty();
        }
    }
}
