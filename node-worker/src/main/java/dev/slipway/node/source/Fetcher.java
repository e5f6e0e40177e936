package dev.slipway.node.source;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;

/** Gets the artifacts of one kind of source. To add a kind, make a bean of this in a package of its own. Thread-safe. */
public interface Fetcher {

    SourceKind kind();

    /** As {@link Preparation#fetch}. Tell {@link FetchContext#verified} the digest that pins the source. */
    CachedArtifact fetch(Source source, FetchContext context) throws StepFailure, IOException, InterruptedException;

    /** What a name that can move stands for now. It fetches nothing. */
    default String revisionOf(String location, String name, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        throw new StepFailure(ErrorCode.INTERNAL, "expected a source that can be polled and found " + kind());
    }

    /** Ends what a fetch may have left running when its worker was killed. It is called for every workspace. */
    default void abandon(Workspace workspace) throws IOException, InterruptedException {}
}
