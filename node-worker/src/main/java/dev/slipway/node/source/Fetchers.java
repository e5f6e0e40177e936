package dev.slipway.node.source;

import dev.slipway.node.driver.Workspace;
import dev.slipway.schemas.plan.SourceKind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The fetchers of this node. A source that has none is a plain download. */
@Component
public record Fetchers(List<Fetcher> all) {

    public Optional<Fetcher> of(SourceKind kind) {
        return all.stream().filter(fetcher -> fetcher.kind() == kind).findFirst();
    }

    public void abandon(Workspace workspace) throws IOException, InterruptedException {
        for (Fetcher fetcher : all) {
            fetcher.abandon(workspace);
        }
    }
}
