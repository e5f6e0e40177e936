package dev.slipway.node.transfer;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.transfer.origin.Version;
import dev.slipway.schemas.cache.Lookup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each URL without a digest gave the last time, so that looking it up again can be a conditional request. */
final class Lookups {

    private static final int MOST_KEPT = 1000;

    private final Path folder;

    Lookups(Path folder) {
        this.folder = folder;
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

    private List<Path> beyondTheBound() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted(Comparator.comparingLong(file -> -file.toFile().lastModified()))
                    .skip(MOST_KEPT)
                    .toList();
        }
    }
}
