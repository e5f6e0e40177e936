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

/**
 * The receipts of the cached artifacts, in one file for each. The file is written before its artifact and deleted after
 * it, so an artifact without one is from a release that kept none. Guarded by the cache's lock.
 */
final class ReceiptFiles {

    /** Whoever loses a receipt asks the source again. */
    private static final int MOST_FOR_ONE_ARTIFACT = 1000;

    private final Path folder;
    private final Map<String, List<String>> known = new HashMap<>();

    ReceiptFiles(Path folder) {
        this.folder = folder;
    }

    /** For an artifact that is in the cache. A damaged file counts as empty. */
    List<String> of(String sha256) {
        return known.computeIfAbsent(sha256, unused -> {
            Path file = folder.resolve(sha256);
            return Files.notExists(file)
                    ? List.of(Access.UNRECORDED)
                    : AvroFile.readIfWhole(file, ReceiptList.class)
                            .map(ReceiptList::getReceipts)
                            .orElse(List.of());
        });
    }

    /** For an artifact that is about to enter the cache. */
    void begin(String sha256, Access access) throws IOException {
        String earned = access.earned();
        write(sha256, earned == null ? List.of() : List.of(earned));
    }

    void add(String sha256, Access access) throws IOException {
        String earned = access.earned();
        if (earned != null && !of(sha256).contains(earned)) {
            List<String> all = new ArrayList<>(of(sha256));
            all.add(earned);
            if (all.size() > MOST_FOR_ONE_ARTIFACT) {
                all.remove(all.get(0).equals(Access.UNRECORDED) ? 1 : 0);
            }
            write(sha256, all);
        }
    }

    void delete(String sha256) throws IOException {
        known.remove(sha256);
        Files.deleteIfExists(folder.resolve(sha256));
    }

    private void write(String sha256, List<String> receipts) throws IOException {
        AvroFile.writeUnsynced(Files.createDirectories(folder).resolve(sha256), new ReceiptList(receipts));
        known.put(sha256, receipts);
    }
}
