package dev.slipway.node.volume;

import dev.slipway.node.driver.Drivers;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.node.VolumeReport;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Finds out which volumes are there and how large they are, and holds what is new of that for the next heartbeat. */
@Component
public final class VolumeMeter {

    private static final Logger log = LoggerFactory.getLogger(VolumeMeter.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);

    /** Walking through millions of files takes no more than a hundredth of the time. */
    private static final int PAUSE_FOR_WORK = 100;

    private static final int MAX_REPORTS = 500;

    private final VolumeStore store;
    private final Drivers drivers;
    private final Map<VolumeId, VolumeReport> unsent = new ConcurrentHashMap<>();

    /** The last report of each volume that was there. Only the measuring thread uses it. */
    private final Map<VolumeId, VolumeReport> present = new HashMap<>();

    // Guarded by this.
    private final Set<VolumeId> urgent = new HashSet<>();

    VolumeMeter(VolumeStore store, Drivers drivers) {
        this.store = store;
        this.drivers = drivers;
    }

    /** Measures until the thread is interrupted. */
    public void run() throws InterruptedException {
        while (true) {
            long began = System.nanoTime();
            measureAll();
            long ended = System.nanoTime();
            long nextRound = ended + Math.max(SHORTEST_PAUSE.toNanos(), (ended - began) * PAUSE_FOR_WORK);
            while (nextRound - System.nanoTime() > 0) {
                awaitUrgent(nextRound);
                measureUrgent();
            }
        }
    }

    /** Has these reported ahead of the next round, whether or not they have changed. */
    public synchronized void reportSoon(GenerationId id, Collection<String> names) {
        names.forEach(name -> urgent.add(VolumeId.of(id, name)));
        notifyAll();
    }

    /** As many as one heartbeat takes. They are given again until they have been {@link #sent}. */
    public List<VolumeReport> unsent() {
        return unsent.values().stream().limit(MAX_REPORTS).toList();
    }

    public void sent(List<VolumeReport> reports) {
        for (VolumeReport report : reports) {
            unsent.remove(
                    new VolumeId(report.getEnvironment(), report.getWorkload(), report.getReplica(), report.getName()),
                    report);
        }
    }

    private void measureAll() throws InterruptedException {
        Set<VolumeId> volumes = new HashSet<>(present.keySet());
        volumes.addAll(store.list());
        for (VolumeId volume : volumes) {
            measureUrgent();
            measure(volume);
        }
    }

    private synchronized void awaitUrgent(long deadlineNanos) throws InterruptedException {
        while (urgent.isEmpty() && deadlineNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
    }

    private void measureUrgent() throws InterruptedException {
        List<VolumeId> volumes;
        synchronized (this) {
            volumes = List.copyOf(urgent);
            urgent.clear();
        }
        for (VolumeId volume : volumes) {
            present.remove(volume);
            measure(volume);
        }
    }

    private void measure(VolumeId volume) throws InterruptedException {
        boolean missing = store.isMissing(volume);
        Size size = missing ? Size.UNKNOWN : sizeOf(volume);
        var report = new VolumeReport(
                volume.environment(),
                volume.workload(),
                volume.replica(),
                volume.name(),
                missing,
                size.bytes(),
                size.setAside());
        if (!report.equals(missing ? present.remove(volume) : present.put(volume, report))) {
            unsent.put(volume, report);
        }
    }

    private Size sizeOf(VolumeId volume) throws InterruptedException {
        try {
            Path folder = store.find(volume).toRealPath();
            store.noteOwnDisk(volume);
            try {
                var lengths = new FileLengths(folder, drivers.setAside(store.find(volume)));
                Files.walkFileTree(folder, lengths);
                return new Size(lengths.sum, lengths.setAside);
            } catch (AccessDeniedException denied) {
                return new Size(drivers.measure(folder).orElseThrow(() -> denied), 0);
            }
        } catch (IOException e) {
            log.debug("Could not measure {}", volume, e);
            return Size.UNKNOWN;
        }
    }

    private record Size(@Nullable Long bytes, long setAside) {
        static final Size UNKNOWN = new Size(null, 0);
    }

    /** Follows no link. The workload goes on deleting files meanwhile. */
    private static final class FileLengths extends SimpleFileVisitor<Path> {

        private final Path root;
        private final Set<String> foldersSetAside;
        private long sum;
        private long setAside;

        FileLengths(Path root, Set<String> foldersSetAside) {
            this.root = root;
            this.foldersSetAside = foldersSetAside;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            sum += attributes.size();
            if (!foldersSetAside.isEmpty()
                    && foldersSetAside.contains(root.relativize(file).getName(0).toString())) {
                setAside += attributes.size();
            }
            return Thread.currentThread().isInterrupted() ? FileVisitResult.TERMINATE : FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            return failure instanceof NoSuchFileException
                    ? FileVisitResult.CONTINUE
                    : super.visitFileFailed(file, failure);
        }
    }
}
