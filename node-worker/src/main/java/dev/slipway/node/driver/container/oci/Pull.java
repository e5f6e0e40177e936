package dev.slipway.node.driver.container.oci;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Lineage;
import dev.slipway.node.transfer.Requester;
import dev.slipway.node.transfer.Tasks;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.origin.Origin;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.origin.registry.Repository;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One image on its way into the cache. Closing it lets go of all that it has not handed over in an {@link Image}. */
final class Pull implements AutoCloseable {

    /** Each has its own parallel ranges. More than one hides the round trips of small layers. */
    private static final int LAYERS_AT_A_TIME = 3;

    private static final int MOST_NESTED_INDEXES = 4;
    private static final Duration REPORT_INTERVAL = Duration.ofMillis(200);

    private final Transfers transfers;
    private final Repository repository;
    private final Fetch request;
    private final Preparation preparation;

    /** Anyone can write a manifest that names a layer, so a layer needs a right of its own. */
    private final Access toParts;

    private final List<Hold> holds = new CopyOnWriteArrayList<>();
    private Turns.@Nullable Turn turn;

    Pull(Transfers transfers, Repository repository, Fetch request, Requester requester, Preparation preparation) {
        this.transfers = transfers;
        this.repository = repository;
        this.request = request;
        this.preparation = preparation;
        toParts = requester.accessToParts(request.source(), Receipts.IMAGE_PART, repository.isAnonymous());
    }

    /** @param verified is told the digest of what the name stands for */
    Image image(ImageName name, Platform platform, Consumer<String> verified)
            throws StepFailure, IOException, InterruptedException {
        CachedArtifact named = named(name);
        CachedArtifact file = named;
        Manifest manifest = Manifest.read(file.file());
        for (int depth = 0; manifest.isIndex() && depth < MOST_NESTED_INDEXES; depth++) {
            Blob entry = manifest.entryFor(platform);
            file = document(repository.manifest("sha256:" + entry.sha256()), entry, "a manifest");
            manifest = Manifest.read(file.file());
        }
        Blob configBlob = manifest.config();
        List<Blob> layers = manifest.layers();
        // Peers that ask for a held layer are told to wait for it, rather than sent to the registry.
        layers.forEach(layer -> holds.add(transfers.hold(layer.sha256())));
        CachedArtifact config = document(repository.blob(configBlob.sha256()), configBlob, "a configuration");
        Platform builtFor = Platform.of(Documents.read(config.file(), "an image's configuration"));
        if (!platform.runs(builtFor)) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT, "expected an image for " + platform + " and found " + builtFor);
        }
        verified.accept(named.sha256());
        var image = new Image(file, config, layers(layers), List.copyOf(holds));
        holds.clear();
        if (turn == null) {
            preparation.note("Found sha256:" + named.sha256() + " in the cache");
        }
        return image;
    }

    @Override
    public void close() {
        holds.forEach(Hold::close);
        if (turn != null) {
            turn.close();
        }
    }

    /** A pin is taken whatever the tag says, unless it was written for another name. */
    private CachedArtifact named(ImageName name) throws StepFailure, InterruptedException {
        String pin = request.source().getSha256();
        if (pin != null && (name.byDigestAlone() || !Sources.isStale(request.source()))) {
            return document(repository.manifest("sha256:" + pin), pin, request.access());
        }
        beginDownloading();
        String digest = repository.digestOf(name.tag()).orElse(null);
        CachedArtifact tagged = document(
                repository.manifest(digest == null ? name.tag() : "sha256:" + digest), digest, request.access());
        if (pin != null && !pin.equals(tagged.sha256())) {
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected the image with sha256 %s, which the plan still pins, and found that the tag %s has sha256 %s"
                            .formatted(pin, name.tag(), tagged.sha256()));
        }
        return tagged;
    }

    private CachedArtifact document(Origin origin, Blob blob, String what) throws StepFailure, InterruptedException {
        Documents.expectSmall(blob.size(), what);
        return blob.check(document(origin, blob.sha256(), toParts));
    }

    /** Its few bytes are no part of the progress, whose total is not known yet. */
    private CachedArtifact document(Origin origin, @Nullable String sha256, Access access)
            throws StepFailure, InterruptedException {
        if (sha256 == null || !transfers.has(sha256, access)) {
            beginDownloading();
        }
        return fetch(origin, sha256, access, Lineage.none(preparation.id()), new PullProgress.Notes(preparation::note));
    }

    private List<CachedArtifact> layers(List<Blob> layers) throws StepFailure, InterruptedException {
        var pullProgress = new PullProgress(layers, layer -> transfers.has(layer.sha256(), toParts));
        if (!pullProgress.isComplete()) {
            beginDownloading();
        }
        Lineage lineage = Lineage.ofLayers(
                preparation.id(), layers.stream().map(Blob::sha256).collect(Collectors.toSet()));
        ExecutorService threads =
                Executors.newFixedThreadPool(LAYERS_AT_A_TIME, new CustomizableThreadFactory("layer-"));
        try {
            var arrivals = new ExecutorCompletionService<CachedArtifact>(threads);
            for (Blob layer : layers) {
                arrivals.submit(() -> {
                    CachedArtifact file = fetch(
                            repository.blob(layer.sha256()),
                            layer.sha256(),
                            toParts,
                            lineage.withSize(layer.size()),
                            pullProgress.listenerFor(layer));
                    pullProgress.arrived(layer);
                    return layer.check(file);
                });
            }
            return collect(arrivals, layers.size(), pullProgress);
        } finally {
            threads.shutdownNow();
            repository.close();
            Tasks.awaitEnd(threads);
        }
    }

    /** Reports on the preparation's own thread, until all have arrived or one has failed. */
    private List<CachedArtifact> collect(
            ExecutorCompletionService<CachedArtifact> arrivals, int count, PullProgress pullProgress)
            throws StepFailure, InterruptedException {
        List<CachedArtifact> arrived = new ArrayList<>();
        boolean verifying = pullProgress.isComplete();
        while (arrived.size() < count) {
            Future<CachedArtifact> next = arrivals.poll(REPORT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            pullProgress.takeNotes().forEach(preparation::note);
            preparation.saves(pullProgress.saving());
            if (next != null) {
                arrived.add(Tasks.resultOf(next));
            }
            if (!verifying) {
                preparation.progress(pullProgress.progress());
            }
            if (verifying != pullProgress.isComplete()) {
                verifying = !verifying;
                if (verifying) {
                    preparation.enter(Stage.VERIFYING, "Verifying the layers", null);
                } else {
                    enterDownloading();
                }
            }
        }
        return arrived;
    }

    private CachedArtifact fetch(
            Origin origin, @Nullable String sha256, Access access, Lineage lineage, TransferListener listener)
            throws StepFailure, InterruptedException {
        var source = Source.newBuilder()
                .setKind(SourceKind.IMAGE)
                .setLocation(origin.name())
                .setSha256(sha256)
                .build();
        CachedArtifact file = transfers.update(
                new Fetch(source, request.credential(), access, request.peers(), request.stallTimeout()),
                origin,
                lineage,
                listener);
        holds.add(file);
        return file;
    }

    /** The whole image takes one turn, and a cached one takes none. */
    private void beginDownloading() throws InterruptedException {
        if (turn == null) {
            turn = preparation.awaitDownloadTurn(request.source());
            enterDownloading();
        }
    }

    private void enterDownloading() {
        preparation.enter(Stage.DOWNLOADING, "Pulling " + request.source().getLocation(), null);
    }
}
