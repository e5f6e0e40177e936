package dev.slipway.node.transfer;

import dev.slipway.delta.BoundedFolder;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Version;
import dev.slipway.schemas.cache.Lookup;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Every download of a node. Safe for any number of threads. */
public final class Transfers implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Transfers.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(200);
    private static final int MOST_DIGESTS_LISTED = 64;

    private final TransferSettings settings;
    private final Candidates candidates;
    private final Cache cache;
    private final Lookups lookups;
    private final PeerReach reach;
    private final Rates rates;
    private final Updates updates;
    private final @Nullable DeltaRequests deltaRequests;
    private final Arrivals arrivals;
    private final ScheduledExecutorService lookout;
    private final Traffic traffic = new Traffic();
    private final @Nullable PeerServer peerServer;

    /** As many as there are connections, and two more for each download. The node limits its preparations. */
    private final ExecutorService threads;

    private final Map<String, Download> downloads = new HashMap<>();
    private volatile boolean closed;
    private volatile Shelf shelf = Shelf.EMPTY;

    Transfers(String node, TransferSettings settings, Path cacheFolder, Membership membership, HttpOrigins http)
            throws IOException {
        this.settings = settings;
        this.candidates = new Candidates(membership, http);
        this.cache = new Cache(
                cacheFolder, settings.cacheSize().toBytes(), settings.keepFree().toBytes());
        this.lookups = new Lookups(cacheFolder.resolve("lookups"));
        this.rates = new Rates(cacheFolder.resolve("rates.avro"), new Pace(settings.rate()));
        this.updates = new Updates(
                this, cache, rates, new DeltaFetches(this, cache, lookups, new DeltaMakers(membership, node)));
        Membership.PeerDoor door = settings.servePeers() ? membership.door().orElse(null) : null;
        DeltaRequests deltas = door == null
                ? null
                : new DeltaRequests(
                        cache,
                        door,
                        new BoundedFolder(
                                cacheFolder.resolve("deltas"),
                                settings.deltaSize().toBytes()));
        this.deltaRequests = deltas;
        this.peerServer = door == null
                ? null
                : new PeerServer(
                        settings,
                        cacheFolder,
                        door,
                        (request, context) -> request.getPath().startsWith(ShelfRequests.PATH)
                                ? new ShelfRequests(() -> shelf, door)
                                : request.getPath().startsWith(DeltaMakers.PATH)
                                        ? deltas
                                        : new PeerRequests(cache, door));
        var factory = new CustomizableThreadFactory("transfer-");
        factory.setDaemon(true);
        this.threads = Executors.newCachedThreadPool(factory);
        this.reach = new PeerReach(factory);
        this.arrivals = new Arrivals(cacheFolder);
        this.lookout = Executors.newSingleThreadScheduledExecutor(factory);
        var unused = lookout.scheduleWithFixedDelay(
                () -> arrivals.moveInto(cache), 0, Arrivals.LOOK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /**
     * Blocks until the artifact is in the cache and verified, and has the fetch's receipt. Interrupt the thread to cancel: if nobody else wants the
     * artifact, its connections are closed by the time this throws. What has arrived is kept for the next attempt.
     *
     * @throws InterruptedException also when the node shuts down, which is no failure of the artifact
     */
    public CachedArtifact fetch(Fetch fetch, TransferListener listener) throws StepFailure, InterruptedException {
        return fetch(
                DownloadTarget.of(fetch), candidates.of(withinReach(fetch, listener)), fetch.stallTimeout(), listener);
    }

    /** The same from an origin of the caller's making, such as a registry, which stands in for the source's location. */
    public CachedArtifact fetch(Fetch fetch, Origin hub, TransferListener listener)
            throws StepFailure, InterruptedException {
        return fetch(
                DownloadTarget.of(fetch),
                candidates.of(withinReach(fetch, listener), hub),
                fetch.stallTimeout(),
                listener);
    }

    /** As either of those, but as a delta where an earlier artifact and a slow link make that the quicker way. */
    public CachedArtifact update(Fetch fetch, @Nullable Origin hub, Lineage lineage, TransferListener listener)
            throws StepFailure, InterruptedException {
        // A deployment may follow a bundle sooner than the next look, or while a large one is being hashed.
        arrivals.moveInto(cache);
        Fetch reachable = withinReach(fetch, listener);
        return updates.fetch(
                reachable, hub == null ? candidates.of(reachable) : candidates.of(reachable, hub), lineage, listener);
    }

    CachedArtifact fetch(
            DownloadTarget wanted, List<Candidate> sources, Duration stallTimeout, TransferListener listener)
            throws StepFailure, InterruptedException {
        try {
            // A cached file that proves damaged is removed by the first round and downloaded by the second.
            for (int round = 0; round < 3; round++) {
                Optional<CachedArtifact> artifact = obtain(wanted, new Waiter(sources, stallTimeout), listener);
                if (artifact.isPresent()) {
                    return credit(artifact.get(), wanted.access());
                }
            }
        } catch (IOException e) {
            throw StepFailure.ofDisk("use the cache", e);
        }
        throw new StepFailure(ErrorCode.INTERNAL, "expected " + wanted + " to stay in the cache and found it changed");
    }

    /** Moves a file that was made on this node into the cache. */
    public CachedArtifact store(Path file) throws StepFailure, IOException, InterruptedException {
        return cache.adopt(file, Sha256.of(file));
    }

    /** The same, and remembers what it was made from, which is any text that settles its content. */
    public CachedArtifact store(Path file, String recipe) throws StepFailure, IOException, InterruptedException {
        String sha256 = Sha256.of(file);
        lookups.remember(Sha256.of(recipe), new Version("\"made\"", ""), sha256);
        return cache.adopt(file, sha256);
    }

    /** Records that whoever has this access has shown a right to the artifact. Closes it if that fails. */
    public CachedArtifact credit(CachedArtifact artifact, Access access) throws IOException {
        try {
            cache.credit(artifact.sha256(), access);
            return artifact;
        } catch (IOException e) {
            artifact.close();
            throw e;
        }
    }

    /** Empty unless the cache has it, whole, and the access opens it. */
    public Optional<CachedArtifact> find(String sha256, Access access) throws IOException, InterruptedException {
        return has(sha256, access) ? cache.find(sha256) : Optional.empty();
    }

    /** The digest of what was made from this recipe, if the cache still has it. */
    public Optional<String> recall(String recipe) {
        return lookups.find(Sha256.of(recipe)).map(Lookup::getSha256).filter(cache::contains);
    }

    /** Has the next fetch from there download the file anew, whatever the origin says of its version. */
    public void forget(Origin origin) throws IOException {
        lookups.remember(Lookups.nameOf(origin), null, "");
    }

    /** The cluster's gateway, with the node's credential, if the node knows of one. */
    public Optional<HttpOrigin> gateway() {
        return candidates.gateway();
    }

    /** Spares a digest from eviction, and tells peers that ask for it that it is on its way. */
    public Hold hold(String sha256) {
        return cache.hold(sha256);
    }

    /** As {@link #hold}, and remembers what a cached artifact is for. */
    public Hold hold(String sha256, Lineage lineage) {
        try {
            cache.noteUses(sha256, lineage.uses());
        } catch (IOException e) {
            log.warn("Could not record what sha256:{} is for: {}", sha256, e.toString());
        }
        return hold(sha256);
    }

    public Pace pace() {
        return rates.pace();
    }

    /** For an artifact that is held, and is a copy of data that must not outlast its volume. */
    public void dropWhenUnused(String sha256) {
        cache.dropWhenUnused(sha256);
    }

    /** Whether a fetch of this digest is likely to need no download. */
    public boolean has(String sha256, Access access) {
        return Sha256.isOne(sha256) && cache.contains(sha256, access);
    }

    /** The digests in the cache: at most the 64 most recently used, sorted. */
    public List<String> cached() {
        return cache.newest(MOST_DIGESTS_LISTED);
    }

    /** To this node's peers. */
    public void offer(Shelf shelf) {
        this.shelf = shelf;
    }

    /** Of those that can be reached, best first, by their URLs. Below each is {@code /ID?receipts=}. */
    public Map<String, HttpOrigin> shelvesOf(Peers peers) {
        Map<String, HttpOrigin> shelves = new LinkedHashMap<>();
        for (String peer : peers.without(reach.silentAmong(peers.all())).all()) {
            candidates
                    .membership()
                    .peer(peer, ShelfRequests.PATH)
                    .ifPresent(origin -> shelves.putIfAbsent(peer, origin));
        }
        return shelves;
    }

    public Traffic traffic() {
        return traffic;
    }

    /** Where other nodes fetch this node's artifacts; null if it serves none. */
    public @Nullable String peerUrl() {
        return peerServer == null ? null : peerServer.url();
    }

    /** Ends every download, and saves what has arrived. */
    @Override
    public synchronized void close() {
        closed = true;
        downloads.values().forEach(download -> download.fail(new StepFailure(ErrorCode.INTERNAL, "the node stops")));
        threads.shutdown();
        lookout.shutdownNow();
        if (deltaRequests != null) {
            deltaRequests.close();
        }
        if (peerServer != null) {
            peerServer.close();
        }
    }

    private Fetch withinReach(Fetch fetch, TransferListener listener) {
        String sha256 = fetch.source().getSha256();
        if (sha256 == null || fetch.peers().isEmpty() || has(sha256, fetch.access())) {
            return fetch;
        }
        Set<String> silent = reach.silentAmong(fetch.peers().all());
        silent.forEach(peer -> listener.note("passing over " + peer + ", which this node cannot reach"));
        return new Fetch(
                fetch.source(),
                fetch.credential(),
                fetch.access(),
                fetch.peers().without(silent),
                fetch.stallTimeout());
    }

    private Optional<CachedArtifact> obtain(DownloadTarget wanted, Waiter waiter, TransferListener listener)
            throws StepFailure, IOException, InterruptedException {
        Download download = joinInTurn(wanted, waiter, listener);
        if (download == null) {
            Optional<CachedArtifact> cached = cache.find(Objects.requireNonNull(wanted.sha256()));
            cached.ifPresent(found -> traffic.served(Traffic.Source.CACHE));
            return cached;
        }
        try {
            Optional<CachedArtifact> fetched = cache.find(follow(wanted, download, waiter, listener));
            fetched.ifPresent(found -> download.counter().served());
            return fetched;
        } catch (StepFailure e) {
            throwIfClosed();
            waiter.takeNotes().forEach(listener::note);
            throw e;
        } finally {
            leave(wanted, download, waiter);
        }
    }

    /**
     * The followers of an announcement ask for one file at once, each with credentials of its own. So one waits for another
     * that is getting the file from the same places, and then needs only a conditional request.
     */
    private @Nullable Download joinInTurn(DownloadTarget wanted, Waiter waiter, TransferListener listener)
            throws IOException, InterruptedException {
        Optional<Download> ahead;
        synchronized (this) {
            String sha256 = wanted.sha256();
            ahead = downloads.containsKey(wanted.name()) || (sha256 != null && cache.contains(sha256))
                    ? Optional.empty()
                    : downloads.values().stream()
                            .filter(other -> other.isOfTheSameFile(wanted, waiter))
                            .findFirst();
            if (ahead.isEmpty()) {
                return join(wanted, waiter);
            }
        }
        listener.downloading(new Progress(0L, null, 0L, null));
        listener.note("waiting for another download from there, which may spare this one");
        ahead.get().awaitEndWhileItMoves();
        return join(wanted, waiter);
    }

    /** Null if the cache has the artifact for this waiter. */
    private synchronized @Nullable Download join(DownloadTarget wanted, Waiter waiter)
            throws IOException, InterruptedException {
        throwIfClosed();
        Download running = downloads.get(wanted.name());
        if (running != null && running.join(waiter)) {
            return running;
        }
        String sha256 = wanted.sha256();
        if (sha256 != null && cache.contains(sha256, wanted.access())) {
            return null;
        }
        var download = new Download(wanted, cache, lookups, settings, threads, traffic, rates);
        downloads.put(wanted.name(), download);
        download.join(waiter);
        return download;
    }

    private synchronized void leave(DownloadTarget wanted, Download download, Waiter waiter) {
        if (download.leave(waiter)) {
            downloads.remove(wanted.name(), download);
        }
    }

    private String follow(DownloadTarget wanted, Download download, Waiter waiter, TransferListener listener)
            throws StepFailure, InterruptedException {
        boolean verifying = false;
        while (true) {
            Download.Status status = download.statusFor(waiter);
            Progress progress = status.progress();
            if (progress != null && !(verifying && status.complete())) {
                listener.downloading(progress);
                verifying = status.complete();
                if (verifying) {
                    listener.verifying();
                }
            }
            waiter.takeNotes().forEach(listener::note);
            if (status.sha256() != null) {
                return status.sha256();
            } else if (wanted.sha256() != null
                    && !status.complete()
                    && cache.contains(wanted.sha256(), wanted.access())) {
                // A bundle or a delta has brought it meanwhile.
                return wanted.sha256();
            }
            download.awaitEnd(PROGRESS_INTERVAL);
        }
    }

    private void throwIfClosed() throws InterruptedException {
        if (closed) {
            throw new InterruptedException("the node stops");
        }
    }
}
