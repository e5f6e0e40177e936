package dev.slipway.embedded;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.storage.internals.log.LogFileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Claims disk space for the next entries of a running broker's indexes.
 *
 * <p>Kafka maps them into memory from sparse files. On a full disk a write to a new page is then no {@code IOException}
 * but a bus error, which the JVM throws some time later, in whatever the thread is doing by then. Only {@code
 * fallocate} can fill a file's holes without disturbing its writer.
 */
final class IndexSpace {

    private static final Logger log = LoggerFactory.getLogger(IndexSpace.class);

    /** An index gets an entry of at most 12 bytes for each 4 KiB of its segment, so a step lasts for over 5 MiB. */
    private static final int STEP = 16 << 10;

    private static final int SEGMENT_BYTES_FOR_A_STEP = 4 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String ALLOCATE_EACH =
            "s=0; while [ $# -gt 0 ]; do fallocate --keep-size --length \"$1\" \"$2\" || s=1; shift 2; done; exit $s";

    private final Duration restAfterFailure;
    private final Map<File, Long> claimed = new HashMap<>();
    private Map<File, Long> served = Map.of();
    private long restEnds = System.nanoTime();
    private boolean failing;

    /** @param restAfterFailure since a file system may refuse every time */
    IndexSpace(Duration restAfterFailure) {
        this.restAfterFailure = restAfterFailure;
    }

    /** Takes the size of each segment that is being written. Does nothing while there is enough. */
    void keepAheadOf(Map<File, Long> segments) throws IOException, InterruptedException {
        if (segments.equals(served) || System.nanoTime() - restEnds < 0) {
            return;
        }
        Map<File, Long> wanted = new HashMap<>();
        segments.forEach((segment, size) -> {
            long offset = LogFileUtils.offsetFromFile(segment);
            long length = (size / SEGMENT_BYTES_FOR_A_STEP + 1) * STEP;
            wanted.put(LogFileUtils.offsetIndexFile(segment.getParentFile(), offset), length);
            wanted.put(LogFileUtils.timeIndexFile(segment.getParentFile(), offset), length);
        });
        claimed.keySet().retainAll(wanted.keySet());
        // Kafka makes the indexes of a new segment when it first appends to it.
        wanted.entrySet()
                .removeIf(index -> index.getValue().equals(claimed.get(index.getKey()))
                        || !index.getKey().exists());
        Optional<String> failure = wanted.isEmpty() ? Optional.empty() : allocate(wanted);
        if (failure.isEmpty()) {
            claimed.putAll(wanted);
            served = segments;
        } else {
            restEnds = System.nanoTime() + restAfterFailure.toNanos();
            if (!failing) {
                log.warn("Could not claim space for Kafka's indexes, and will keep trying: {}", failure.get());
            }
        }
        failing = failure.isPresent();
    }

    /** Goes on past an index that fails, and tells the first failure. */
    private static Optional<String> allocate(Map<File, Long> lengths) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", ALLOCATE_EACH, "sh"));
        lengths.forEach((index, length) -> command.addAll(List.of(length.toString(), index.getAbsolutePath())));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            if (!process.waitFor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                return Optional.of("fallocate did not end within " + PATIENCE.toSeconds() + " s");
            }
            return process.exitValue() == 0
                    ? Optional.empty()
                    : Optional.of(process.inputReader().lines().findFirst().orElse("fallocate failed"));
        } finally {
            process.destroyForcibly();
        }
    }
}
