package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.proxy.SecretHandouts;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Lineage;
import dev.slipway.node.transfer.Peers;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.origin.Origin;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.AssignmentKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One generation's way to the node's downloads and its queues. */
class GenerationFetchContext implements FetchContext {

    private final NodeServices node;
    private final GenerationState state;

    GenerationFetchContext(NodeServices node, GenerationState state) {
        this.node = node;
        this.state = state;
    }

    @Override
    public CachedArtifact fetch(Source source) throws StepFailure, IOException, InterruptedException {
        Optional<Fetcher> fetcher = node.fetchers().of(source.getKind());
        if (fetcher.isPresent()) {
            return fetcher.get().fetch(source, this);
        }
        CachedArtifact artifact = download(source, requester().accessTo(source), null);
        verified(artifact.sha256());
        return artifact;
    }

    @Override
    public CachedArtifact download(Source source, Access access, @Nullable Origin hub)
            throws StepFailure, InterruptedException {
        String sha256 = source.getSha256();
        if (sha256 != null && node.transfers().has(sha256, access)) {
            state.note("Found sha256:" + sha256 + " in the cache");
            return transfer(source, access, hub);
        }
        try (Turns.Turn unused = awaitDownloadTurn(source)) {
            return transfer(source, access, hub);
        }
    }

    @Override
    public CachedArtifact downloadWithoutPeers(Source source) throws StepFailure, InterruptedException {
        try (Turns.Turn unused = awaitDownloadTurn(source)) {
            Lineage lineage = Lineage.ofSources(state.id());
            CachedArtifact upload = node.transfers()
                    .update(
                            new Fetch(source, null, Access.ANY, Peers.NONE, stallTimeout()),
                            null,
                            lineage,
                            new Download(source.getLocation(), state));
            node.transfers().hold(upload.sha256(), lineage).close();
            return upload;
        }
    }

    @Override
    public Map<String, String> secretsForABuild(Set<String> names) throws StepFailure {
        Map<String, String> values =
                node.secrets().read(state.id().environment(), state.wanted(), names, ErrorCode.BUILD_FAILED);
        state.outputLog().hide(values.values());
        return values;
    }

    @Override
    public Workspace workspace() {
        return state.workspace();
    }

    @Override
    public GenerationId id() {
        return state.id();
    }

    @Override
    public void saves(@Nullable Saving saving) {
        state.saves(saving);
    }

    @Override
    public Duration stallTimeout() {
        return Duration.ofMillis(state.definition().getStallTimeoutMillis());
    }

    @Override
    public void resolved(String revision) {
        state.change(entry -> entry.setRevision(revision));
    }

    @Override
    public Turns.Turn awaitBuildTurn() throws InterruptedException {
        return await(node.turns().toBuild(state.id()), "Waiting for other builds on this node");
    }

    @Override
    public @Nullable String credential() throws StepFailure {
        Artifact artifact = state.definition().getArtifact();
        String name = artifact == null ? null : artifact.getAuth();
        return name == null
                ? null
                : node.secrets()
                        .read(state.id().environment(), state.wanted(), Set.of(name), ErrorCode.ARTIFACT_DENIED)
                        .get(name);
    }

    @Override
    public Peers peers() {
        Generation wanted = state.wanted();
        return new Peers(wanted.getPeers(), wanted.getHolders());
    }

    @Override
    public Requester requester() {
        Artifact artifact = state.definition().getArtifact();
        return new Requester(state.id().environment(), artifact != null && artifact.getAuth() != null);
    }

    @Override
    public Turns.Turn awaitDownloadTurn(Source source) throws InterruptedException {
        return await(node.turns().toDownload(state.id(), source), "Waiting for other downloads on this node");
    }

    @Override
    public void verified(String sha256) {
        state.hold(sha256);
        state.change(entry -> entry.setSha256(sha256));
    }

    @Override
    public Turns.Turn awaitDiskTurn() throws InterruptedException {
        return await(node.turns().atDisk(state.id()), "Waiting for other preparations on this node");
    }

    @Override
    public void enter(Stage stage, String message, @Nullable Progress progress) {
        state.enter(stage, message, progress);
    }

    @Override
    public void progress(Progress progress) {
        state.progress(progress);
    }

    @Override
    public void note(String message) {
        state.note(message);
    }

    /** A link brings the cluster's secrets with the assignment. A node that speaks Kafka asks a gateway for them. */
    void obtainSecrets() throws StepFailure, IOException, InterruptedException {
        Generation wanted = state.wanted();
        if (!wanted.getSecretVersions().isEmpty() && wanted.getSealedSecrets() == null) {
            state.keepSecrets(askForSecrets());
        }
    }

    /** As it is now, and not as the instance first got it. */
    @Nullable
    String latestSecret(String name) throws StepFailure, IOException, InterruptedException {
        Generation latest = state.latest();
        if (latest.getSecretVersions().containsKey(name) && latest.getSealedSecrets() == null) {
            latest = Generation.newBuilder(latest)
                    .setSealedSecrets(askForSecrets())
                    .build();
        }
        return node.secrets()
                .read(state.id().environment(), latest, Set.of(name), ErrorCode.ARTIFACT_DENIED)
                .get(name);
    }

    private String askForSecrets() throws StepFailure, IOException, InterruptedException {
        GenerationId id = state.id();
        var key = new AssignmentKey(node.settings().id(), id.environment(), id.workload(), id.replica());
        try (var gateway =
                new SecretHandouts(node.transfers(), node.secrets(), retries().silence())) {
            return retries().run("a gateway to hand out the secrets", reached -> gateway.ask(key, id.number()));
        }
    }

    private CachedArtifact transfer(Source source, Access access, @Nullable Origin hub)
            throws StepFailure, InterruptedException {
        var fetch = new Fetch(source, hub == null ? credential() : null, access, peers(), stallTimeout());
        var listener = new Download(Locations.redact(source.getLocation()), state);
        return node.transfers().update(fetch, hub, state.lineage(), listener);
    }

    private Turns.Turn await(Turns.Turn turn, String reason) throws InterruptedException {
        try {
            if (!turn.isGranted()) {
                state.enter(Stage.QUEUED, reason);
                turn.await();
            }
            return turn;
        } catch (InterruptedException e) {
            turn.close();
            throw e;
        }
    }

    private static final class Download implements TransferListener {
        private final String location;
        private final GenerationState state;
        private String awaited = "";

        Download(String location, GenerationState state) {
            this.location = location;
            this.state = state;
        }

        @Override
        public void downloading(Progress progress) {
            if (state.status().stage() == Stage.DOWNLOADING) {
                state.progress(progress);
            } else {
                state.enter(Stage.DOWNLOADING, "Downloading " + location, progress);
            }
        }

        @Override
        public void saves(@Nullable Saving saving) {
            state.saves(saving);
            state.enter(
                    Stage.DOWNLOADING,
                    "Downloading "
                            + (saving == null ? location : "a delta for " + location + ": " + Figures.share(saving)),
                    null);
        }

        @Override
        public void waits(String reason) {
            if (state.status().stage() != Stage.QUEUED || !reason.equals(awaited)) {
                state.enter(Stage.QUEUED, reason);
            }
            awaited = reason;
        }

        @Override
        public void verifying() {
            if (state.status().stage() != Stage.VERIFYING) {
                state.enter(
                        Stage.VERIFYING,
                        state.isSaving() ? "Applying the delta, and verifying the result" : "Verifying the digest");
            }
        }

        @Override
        public void note(String message) {
            state.note(message);
        }
    }
}
