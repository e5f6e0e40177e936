package dev.slipway.node.source;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** As much of a node as a fetcher needs. It has no queues, and reports to nobody. */
public record QuietFetchContext(Transfers transfers, Path folder, String environment)
        implements FetchContext, TransferListener {

    @Override
    public CachedArtifact download(Source source, Access access, Origin hub) throws StepFailure, InterruptedException {
        var fetch = new Fetch(source, null, access, peers(), stallTimeout());
        return hub == null ? transfers.fetch(fetch, this) : transfers.fetch(fetch, hub, this);
    }

    @Override
    public CachedArtifact fetch(Source source) {
        throw new AssertionError("a fetcher only downloads");
    }

    @Override
    public CachedArtifact downloadWithoutPeers(Source source) throws StepFailure, InterruptedException {
        return download(source, Access.ANY, null);
    }

    @Override
    public Map<String, String> secretsForABuild(Set<String> names) {
        throw new AssertionError("it has no secrets");
    }

    @Override
    public Workspace workspace() {
        return new Workspace(new GenerationId(environment, "web", 0, 1), folder);
    }

    @Override
    public Duration stallTimeout() {
        return Duration.ofMinutes(1);
    }

    @Override
    public String credential() {
        return null;
    }

    @Override
    public Peers peers() {
        return Peers.NONE;
    }

    @Override
    public GenerationId id() {
        return workspace().id();
    }

    @Override
    public void saves(Saving saving) {}

    @Override
    public Requester requester() {
        return new Requester(environment, false);
    }

    @Override
    public Turns.Turn awaitDiskTurn() {
        return new Turns(1).ask("shop", this);
    }

    @Override
    public Turns.Turn awaitDownloadTurn(Source source) {
        return awaitDiskTurn();
    }

    @Override
    public Turns.Turn awaitBuildTurn() {
        return awaitDiskTurn();
    }

    @Override
    public void resolved(String revision) {}

    @Override
    public void verified(String sha256) {}

    @Override
    public void enter(Stage stage, String message, Progress progress) {}

    @Override
    public void progress(Progress progress) {}

    @Override
    public void downloading(Progress progress) {}

    @Override
    public void verifying() {}

    @Override
    public void note(String message) {}
}
