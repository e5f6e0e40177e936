package dev.slipway.node.source.flist;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Meter;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.Fetcher;
import dev.slipway.node.source.RecipeLocks;
import dev.slipway.node.source.Tars;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Url;
import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/** The digest that pins an flist is that of its own file. What the drivers get is its tree, as a plain tar. */
@Component
@EnableConfigurationProperties(FlistSettings.class)
final class FlistFetcher implements Fetcher {

    private final FlistSettings settings;
    private final Transfers transfers;
    private final HttpOrigins http;
    private final Unpacker unpacker;
    private final Clock clock;
    private final BlockCache cache;
    private final RecipeLocks recipes = new RecipeLocks();

    FlistFetcher(
            FlistSettings settings,
            NodeSettings node,
            Transfers transfers,
            HttpOrigins http,
            Unpacker unpacker,
            Clock clock) {
        this.unpacker = unpacker;
        this.clock = clock;
        this.settings = settings;
        this.transfers = transfers;
        this.http = http;
        cache = new BlockCache(
                node.dataFolder().resolve("cache/blocks"), settings.cacheSize().toBytes());
        transfers.offer(cache);
    }

    @Override
    public SourceKind kind() {
        return SourceKind.FLIST;
    }

    @Override
    public CachedArtifact fetch(Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        try (CachedArtifact file = context.download(source, context.requester().accessTo(source), null)) {
            context.verified(file.sha256());
            String recipe = "flist " + file.sha256();
            try (Hold unused = recipes.take(recipe, context)) {
                Access access = context.requester().accessToParts(source, recipe, loginOf(source, context) == null);
                Optional<String> made = transfers.recall(recipe);
                Optional<CachedArtifact> tree =
                        made.isPresent() ? transfers.find(made.get(), access) : Optional.empty();
                if (tree.isPresent()) {
                    return tree.get();
                }
                Path tar = assemble(read(file.file(), source, context), source, context);
                return transfers.credit(transfers.store(tar, recipe), access);
            }
        }
    }

    private Flist read(Path file, Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        if (!unpacker.isCompressed(file)) {
            return FlFormat.read(file, settings.maxEntries());
        }
        Path folder = context.workspace().folder().resolve("flist");
        try {
            unpacker.unpack(file, "flist", 0, folder, bytes -> {});
            String host = Url.parse(source.getLocation()).orElseThrow().host();
            return OlderFormat.read(
                    folder,
                    requireNonNullElse(
                            settings.defaultStore(), "zdb://" + (host.contains(":") ? "[" + host + "]" : host)),
                    settings.maxEntries());
        } finally {
            DataFolder.deleteTree(folder);
        }
    }

    private Path assemble(Flist flist, Source source, FetchContext context)
            throws StepFailure, IOException, InterruptedException {
        Map<Block, Long> missing = flist.blocks();
        String login = loginOf(source, context);
        boolean anonymous = login == null
                && flist.routes().stream().map(Flist.Route::url).noneMatch(url -> url.matches("(?is)dir:.*|.*[@?].*"));
        Access access = context.requester().accessToParts(source, Receipts.FLIST_BLOCK, anonymous);
        try (var blocks = new Blocks(cache, missing.keySet(), access);
                var stores = new Stores(
                        flist.routes(),
                        new StoreKinds(
                                settings,
                                http,
                                credentials(source, login),
                                context.retries().silence(),
                                clock),
                        new PeerBlocks(
                                transfers,
                                context.peers(),
                                access,
                                context.retries().silence()),
                        context.retries())) {
            missing.keySet().removeIf(blocks::has);

            Path tar = context.workspace().folder().resolve("tree.tar");
            long size = flist.entries().stream()
                    .mapToLong(entry -> entry.header().getSize())
                    .sum();
            long room = context.workspace().folder().toFile().getUsableSpace();
            if (size > room) {
                throw new StepFailure(
                        ErrorCode.NO_SPACE,
                        "expected room for the flist's " + Figures.size(size) + " and found " + Figures.size(room));
            }
            if (!missing.isEmpty()) {
                try (Turns.Turn downloading = context.awaitDownloadTurn(source)) {
                    new BlockDownload(missing, stores, blocks, transfers.pace())
                            .run(transfers.pace().connections(settings.connections()), context);
                }
            }
            try (Turns.Turn writing = context.awaitDiskTurn();
                    var out = Tars.writer(Files.newOutputStream(tar))) {
                var meter = new Meter(size);
                context.enter(Stage.VERIFYING, "Verifying and decrypting the blocks", meter.at(0));
                for (Flist.Entry entry : flist.entries()) {
                    write(entry, out, blocks, stores, () -> context.progress(meter.at(out.getBytesWritten())));
                }
            }
            return tar;
        }
    }

    private static void write(
            Flist.Entry entry, TarArchiveOutputStream tar, Blocks blocks, Stores stores, Runnable afterEachBlock)
            throws StepFailure, IOException, InterruptedException {
        tar.putArchiveEntry(entry.header());
        long left = entry.header().getSize();
        for (Block block : entry.blocks()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            byte[] plain = block.open(stored(block, blocks, stores));
            left -= plain.length;
            if (left >= 0) {
                tar.write(plain);
                afterEachBlock.run();
            }
        }
        if (left != 0) {
            long size = entry.header().getSize();
            throw Flist.bad(
                    size + " bytes in the blocks of "
                            + Flist.quoted(entry.header().getName()),
                    Long.toString(size - left));
        }
        tar.closeArchiveEntry();
    }

    /** One that a power cut has damaged in the cache is fetched again. */
    private static byte[] stored(Block block, Blocks blocks, Stores stores)
            throws StepFailure, IOException, InterruptedException {
        Optional<byte[]> cached = blocks.read(block);
        if (cached.isPresent()) {
            return cached.get();
        }
        byte[] fetched = stores.fetch(block, bytes -> {});
        blocks.write(block, fetched);
        return fetched;
    }

    private static @Nullable String loginOf(Source source, FetchContext context) throws StepFailure {
        String written = Url.parse(source.getLocation()).map(Url::login).orElse(null);
        return written != null ? written : context.credential();
    }

    /** The flist names its stores and the plan does not, so only one on the flist's own site gets the plan's login. */
    private static Function<Url, Credentials> credentials(Source source, @Nullable String login) {
        Url own = Url.parse(source.getLocation()).orElseThrow();
        return store -> login != null && store.isSameSite(own) ? Credentials.ofSecret(login, true) : Credentials.NONE;
    }
}
