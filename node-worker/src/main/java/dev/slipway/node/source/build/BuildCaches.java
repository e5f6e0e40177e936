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
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/**
 * What builds keep for the next one, in a folder for each workload of each environment. The folder that was used longest ago
 * goes first. Thread-safe.
 */
@Component
@EnableConfigurationProperties(BuildSettings.class)
final class BuildCaches implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(BuildCaches.class);

    private static final Duration UNUSED_FOR = Duration.ofDays(30);

    /** Without an instance on the node. That leaves time to mend a first build that has failed. */
    private static final Duration ORPHANED_FOR = Duration.ofDays(1);

    /** Holds the folder's size, and its time is that of the last use. */
    private static final String SIZE = "size";

    private final Path root;
    private final long capacity;
    private final Drivers drivers;
    private final Clock clock;
    private final RecipeLocks turns = new RecipeLocks();
    private final Set<Path> busy = new HashSet<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        var thread = new Thread(task, "build-caches");
        thread.setDaemon(true);
        return thread;
    });

    interface Use<T> {
        T of(Path folder) throws StepFailure, IOException, InterruptedException;
    }

    BuildCaches(NodeSettings node, BuildSettings settings, Drivers drivers, Clock clock) throws IOException {
        root = Files.createDirectories(node.dataFolder()).toRealPath().resolve("builds");
        capacity = settings.cacheSize().toBytes();
        this.drivers = drivers;
        this.clock = clock;
        var unused = timer.scheduleWithFixedDelay(this::trimInTime, 1, 60, TimeUnit.MINUTES);
    }

    @Override
    public void close() {
        timer.shutdownNow();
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
                try {
                    Files.writeString(folder.resolve(SIZE), Long.toString(measure(folder)));
                } finally {
                    mark(folder, false);
                }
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

    private void trimInTime() {
        try {
            if (Files.exists(root)) {
                trim();
            }
        } catch (IOException | UncheckedIOException e) {
            log.warn("Could not trim the caches of builds", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    synchronized void trim() throws IOException, InterruptedException {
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
                    && (total + size > capacity
                            || clock.millis() - usedAt(folder) > lifeOf(folder).toMillis())) {
                delete(folder);
            } else {
                total += size;
            }
        }
    }

    private Duration lifeOf(Path folder) {
        String[] instances = root.resolveSibling("instances")
                .toFile()
                .list((parent, name) -> name.startsWith(folder.getFileName() + "."));
        return instances == null || instances.length == 0 ? ORPHANED_FOR : UNUSED_FOR;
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
