package dev.slipway.node.driver;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.Saving;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the node offers a driver that prepares a generation. */
public interface Preparation extends Steps {

    /**
     * Brings a source into the cache, with the plan's credential and the assignment's peers, and reports QUEUED,
     * BUILDING, DOWNLOADING and VERIFYING as they happen, and then its digest. A tree comes as an archive. The file stays in the cache until the result is closed.
     */
    CachedArtifact fetch(Source source) throws StepFailure, IOException, InterruptedException;

    /** The content of the artifact's {@code auth} secret, for a driver that must ask a registry first. */
    @Nullable
    String credential() throws StepFailure;

    /** The nodes that have the artifact or are fetching it, for a driver that fetches it piece by piece. */
    Peers peers();

    /** Whose right it is to reuse what the node and its peers have. */
    Requester requester();

    /** Whose artifact it is. */
    GenerationId id();

    /** Tells what deltas are sparing the node, which {@link #fetch} does by itself. Null if they are given up. */
    void saves(@Nullable Saving saving);

    /** Waits, in QUEUED, for a turn to download, which {@link #fetch} does by itself. Close it when that is done. */
    Turns.Turn awaitDownloadTurn(Source source) throws InterruptedException;

    /** Records the artifact's digest, which {@link #fetch} does by itself. It is reported and spared from eviction. */
    void verified(String sha256);

    /** Waits, in QUEUED, for a turn at heavy work on the disk. Close it when that is done. */
    Turns.Turn awaitDiskTurn() throws InterruptedException;
}
