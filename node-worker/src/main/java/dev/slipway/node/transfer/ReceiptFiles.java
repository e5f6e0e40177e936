package dev.slipway.node.transfer;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.cache.ReceiptList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What is known of each cached artifact, in one file for each: who may have it, what it was for, and whether it stands in for other bytes.
 * The file is written before its artifact and deleted after it, so an artifact without one is from a release that kept none. Guarded
 * by the cache's lock.
 */
final class ReceiptFiles {
    /** Whoever loses a receipt asks the source again. */
    private static final int MOST_FOR_ONE_ARTIFACT = 1000;

    private final Path folder;
    private final Map<String, ReceiptList> known = new HashMap<>();

    ReceiptFiles(Path folder) {
        this.folder = folder;
    }

    /** For an artifact that is in the cache. A damaged file counts as empty. */
    ReceiptList of(String sha256) {
        return known.computeIfAbsent(sha256, unused -> {
            Path file = folder.resolve(sha256);
            return Files.notExists(file)
                    ? new ReceiptList(List.of(Access.UNRECORDED), List.of(), null)
                    : AvroFile.readIfWhole(file, ReceiptList.class)
                            .orElseGet(() -> ReceiptList.newBuilder().build());
        });
    }

    /** For an artifact that is about to enter the cache. */
    void begin(String sha256, String storedSha256, Access access) throws IOException {
        write(
                sha256,
                new ReceiptList(
                        Stream.ofNullable(access.earned()).toList(),
                        List.of(),
                        storedSha256.equals(sha256) ? null : storedSha256));
    }

    void add(String sha256, Access access) throws IOException {
        String earned = access.earned();
        ReceiptList entry = of(sha256);
        if (earned != null && !entry.getReceipts().contains(earned)) {
            List<String> all = new ArrayList<>(entry.getReceipts());
            all.add(earned);
            if (all.size() > MOST_FOR_ONE_ARTIFACT) {
                all.remove(all.get(0).equals(Access.UNRECORDED) ? 1 : 0);
            }
            write(sha256, new ReceiptList(all, entry.getUses(), entry.getStoredSha256()));
        }
    }

    /** For one that now has its own bytes. */
    void markExact(String sha256) throws IOException {
        ReceiptList entry = of(sha256);
        if (entry.getStoredSha256() != null) {
            write(sha256, new ReceiptList(entry.getReceipts(), entry.getUses(), null));
        }
    }

    void addUses(String sha256, List<String> uses) throws IOException {
        ReceiptList entry = of(sha256);
        if (!entry.getUses().containsAll(uses)) {
            List<String> all = Stream.concat(uses.stream(), entry.getUses().stream())
                    .distinct()
                    .limit(MOST_FOR_ONE_ARTIFACT)
                    .toList();
            write(sha256, new ReceiptList(entry.getReceipts(), all, entry.getStoredSha256()));
        }
    }

    void delete(String sha256) throws IOException {
        known.remove(sha256);
        Files.deleteIfExists(folder.resolve(sha256));
    }

    private void write(String sha256, ReceiptList entry) throws IOException {
        AvroFile.writeUnsynced(Files.createDirectories(folder).resolve(sha256), entry);
        known.put(sha256, entry);
    }
}
