package dev.slipway.node.transfer;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Version;
import dev.slipway.schemas.cache.Lookup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What each URL gave the last time, so that asking it again can be a conditional request. A server checks credentials
 * before conditions, so one entry serves all askers, and "not modified" shows that the asker may have the file.
 */
final class Lookups {

    private static final Logger log = LoggerFactory.getLogger(Lookups.class);
    private static final int MOST_KEPT = 5000;
    private static final int KEPT_AFTER_PRUNING = 4500;

    private final Path folder;

    Lookups(Path folder) {
        this.folder = folder;
    }

    /** The suffix is part of the stored format. */
    static String nameOf(Origin origin) {
        return Sha256.of(origin.address() + "\nnull");
    }

    Optional<Lookup> find(String name) {
        return AvroFile.readIfWhole(folder.resolve(name), Lookup.class)
                .filter(lookup -> Sha256.isOne(lookup.getSha256()));
    }

    synchronized void remember(String name, @Nullable Version version, String sha256) throws IOException {
        if (version == null || !version.isStrong()) {
            Files.deleteIfExists(folder.resolve(name));
            return;
        }
        AvroFile.writeUnsynced(
                Files.createDirectories(folder).resolve(name), new Lookup(version.tag(), version.path(), sha256));
        for (Path file : beyondTheBound()) {
            Files.deleteIfExists(file);
        }
    }

    /** For when the artifact is here already, and losing this costs only a request. */
    void rememberIfPossible(String name, @Nullable Version version, String sha256) {
        try {
            remember(name, version, sha256);
        } catch (IOException e) {
            log.warn("Could not remember what a URL gave: {}", e.toString());
        }
    }

    private List<Path> beyondTheBound() throws IOException {
        List<Path> all;
        try (Stream<Path> files = Files.list(folder)) {
            all = files.toList();
        }
        return all.size() <= MOST_KEPT
                ? List.of()
                : all.stream()
                        .map(file -> Map.entry(-file.toFile().lastModified(), file))
                        .sorted(Map.Entry.comparingByKey())
                        .skip(KEPT_AFTER_PRUNING)
                        .map(Map.Entry::getValue)
                        .toList();
    }
}
