package dev.slipway.node.source.build;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Drivers;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.source.FetchContext;
import dev.slipway.node.source.RecipeLocks;
import dev.slipway.node.transfer.Hold;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/**
 * What builds keep for the next one, in a folder for each workload of each environment. The folder that was used longest ago
 * goes first. Thread-safe.
 */
@Component
@EnableConfigurationProperties(BuildSettings.class)
final class BuildCaches {

    private static final Duration UNUSED_FOR = Duration.ofDays(30);

    /** Holds the folder's size, and its time is that of the last use. */
    private static final String SIZE = "size";

    private final Path root;
    private final long capacity;
    private final Drivers drivers;
    private final Clock clock;
    private final RecipeLocks turns = new RecipeLocks();
    private final Set<Path> busy = new HashSet<>();

    interface Use<T> {
        T of(Path folder) throws StepFailure, IOException, InterruptedException;
    }

    BuildCaches(NodeSettings node, BuildSettings settings, Drivers drivers, Clock clock) throws IOException {
        root = Files.createDirectories(node.dataFolder()).toRealPath().resolve("builds");
        capacity = settings.cacheSize().toBytes();
        this.drivers = drivers;
        this.clock = clock;
    }

    /** One build at a time has the folder. */
    <T> T use(FetchContext context, Use<T> use) throws StepFailure, IOException, InterruptedException {
        GenerationId id = context.workspace().id();
        Path folder = root.resolve(id.environment() + "." + id.workload());
        try (Hold unused = turns.take(folder.toString(), context)) {
            mark(folder, true);
            try {
                return use.of(Files.createDirectories(folder));
            } finally {
                mark(folder, false);
                Files.writeString(folder.resolve(SIZE), Long.toString(measure(folder)));
                trim();
            }
        }
    }

    /** Also what a container has written as other users, and what Go has made read-only. */
    void delete(Path folder) throws IOException, InterruptedException {
        drivers.reclaim(folder);
        DataFolder.deleteTree(folder);
    }

    private synchronized void mark(Path folder, boolean inUse) {
        if (inUse) {
            busy.add(folder);
        } else {
            busy.remove(folder);
        }
    }

    private synchronized void trim() throws IOException, InterruptedException {
        List<Path> latestFirst;
        try (Stream<Path> folders = Files.list(root)) {
            latestFirst = folders.sorted(
                            Comparator.comparingLong(BuildCaches::usedAt).reversed())
                    .toList();
        }
        long total = 0;
        for (Path folder : latestFirst) {
            String noted = Files.exists(folder.resolve(SIZE)) ? Files.readString(folder.resolve(SIZE)) : "";
            long size = noted.matches("\\d{1,18}") ? Long.parseLong(noted) : 0;
            if (!busy.contains(folder)
                    && (total + size > capacity || clock.millis() - usedAt(folder) > UNUSED_FOR.toMillis())) {
                delete(folder);
            } else {
                total += size;
            }
        }
    }

    private long measure(Path folder) throws IOException, InterruptedException {
        Optional<Long> asOthers = drivers.measure(folder);
        if (asOthers.isPresent()) {
            return asOthers.get();
        }
        try (Stream<Path> files = Files.find(folder, Integer.MAX_VALUE, (file, facts) -> facts.isRegularFile())) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        } catch (UncheckedIOException closedToUs) {
            return capacity + 1;
        }
    }

    private static long usedAt(Path folder) {
        return folder.resolve(SIZE).toFile().lastModified();
    }
}
