package dev.slipway.node.source;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Retries;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.plan.Source;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the node offers a {@link Fetcher}. */
public interface FetchContext extends Preparation {

    /** It may keep files there while it works. */
    Workspace workspace();

    Duration stallTimeout();

    /**
     * Brings one file into the cache, with the queue, progress and peers, and does nothing else.
     *
     * @param hub stands in for the source's location, and brings its own credentials
     */
    CachedArtifact download(Source source, Access access, @Nullable Origin hub)
            throws StepFailure, InterruptedException;

    /** For an upload that is not the artifact itself, which is all that peers have. */
    CachedArtifact downloadWithoutPeers(Source source) throws StepFailure, InterruptedException;

    /** Their values by name. They are masked in the logs from now on. */
    Map<String, String> secretsForABuild(Set<String> names) throws StepFailure;

    /** Records what a name that can move stands for now. It is pinned together with the digest. */
    void resolved(String revision);

    /** Waits, in QUEUED, for a turn to build. Close it when that is done. */
    Turns.Turn awaitBuildTurn() throws InterruptedException;

    default Retries retries() {
        return new Retries(stallTimeout(), this::note);
    }
}
