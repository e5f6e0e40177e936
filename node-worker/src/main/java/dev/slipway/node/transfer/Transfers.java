package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every download of a node. Safe for any number of threads. */
public final class Transfers {

    Transfers() {}

    /** Blocks until the artifact is in the cache and verified. Interrupt the thread to cancel. */
    @SuppressWarnings("DoNotCallSuggester")
    public CachedArtifact fetch(Fetch fetch, TransferListener listener) throws StepFailure, InterruptedException {
        throw new StepFailure(ErrorCode.INTERNAL, "this build cannot download " + fetch);
    }

    /** Spares a digest from eviction, and tells peers that ask for it that it is on its way. */
    public Hold hold(String sha256) {
        return () -> {};
    }

    /** The digests in the cache: at most the 64 most recently used, sorted. */
    public List<String> cached() {
        return List.of();
    }

    /** Where other nodes fetch this node's artifacts; null if it serves none. */
    public @Nullable String peerUrl() {
        return null;
    }
}
