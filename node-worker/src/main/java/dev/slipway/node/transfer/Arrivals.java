package dev.slipway.node.transfer;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.cache.ReceiptList;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way into the cache for another process than the worker. A bundle's verified files are left in a folder, from which the worker takes
 * them, whether it is running or starts later.
 */
public final class Arrivals {
    private static final Logger log = LoggerFactory.getLogger(Arrivals.class);
    private static final String RIGHTS = ".avro";
    static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

    private final Path folder;

    Arrivals(Path cacheFolder) {
        folder = cacheFolder.resolve("arrivals");
    }

    /** @param dataFolder the worker's */
    public static Arrivals in(Path dataFolder) {
        return new Arrivals(dataFolder.resolve("cache"));
    }

    /** Returns the size of the content, or nothing if it has another digest. */
    public OptionalLong add(String sha256, InputStream content, List<String> receipts, List<String> uses)
            throws IOException {
        Path draft = Files.createDirectories(folder).resolve(sha256 + ".draft");
        try {
            MessageDigest digest = Sha256.begin();
            long size = Files.copy(new DigestInputStream(content, digest), draft, StandardCopyOption.REPLACE_EXISTING);
            if (!Sha256.finish(digest).equals(sha256)) {
                return OptionalLong.empty();
            }
            AvroFile.writeUnsynced(folder.resolve(sha256 + RIGHTS), new ReceiptList(receipts, uses, null));
            Files.move(draft, folder.resolve(sha256), StandardCopyOption.ATOMIC_MOVE);
            return OptionalLong.of(size);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Each is hashed again, since a power cut may have come in between. An interrupt leaves the rest for the next call. */
    synchronized void moveInto(Cache cache) {
        for (String sha256 :
                requireNonNullElse(folder.toFile().list((parent, name) -> Sha256.isOne(name)), new String[0])) {
            Path file = folder.resolve(sha256);
            try {
                ReceiptList rights = AvroFile.readIfWhole(folder.resolve(sha256 + RIGHTS), ReceiptList.class)
                        .orElseGet(() -> ReceiptList.newBuilder().build());
                try (CachedArtifact artifact = cache.adopt(file, Sha256.of(file))) {
                    for (String receipt : rights.getReceipts()) {
                        cache.credit(artifact.sha256(), new Access(List.of(receipt)));
                    }
                    cache.noteUses(artifact.sha256(), rights.getUses());
                }
                Files.deleteIfExists(folder.resolve(sha256 + RIGHTS));
                log.info("Took sha256:{} from a bundle", sha256);
            } catch (StepFailure | IOException e) {
                if (Thread.currentThread().isInterrupted()) {
                    return;
                }
                log.error("Could not take sha256:{} from a bundle: {}", sha256, e.getMessage());
                file.toFile().delete();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            }
        }
    }
}
