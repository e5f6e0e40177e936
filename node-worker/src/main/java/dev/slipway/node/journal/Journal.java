package dev.slipway.node.journal;

import dev.slipway.node.NodeSettings;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.WorkerIdentity;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** One file for each generation on this node, and one that says who the worker is. Each file has one writer. */
@Component
public final class Journal {

    private static final Logger log = LoggerFactory.getLogger(Journal.class);
    private static final String SUFFIX = ".avro";
    private static final int RESERVE_BYTES = 32 << 10;

    private final Path generations;
    private final WorkerIdentity identity;

    public Journal(DataFolder data, NodeSettings settings, Clock clock) throws IOException {
        Path identityFile = data.folder("journal").resolve("worker.avro");
        generations = data.folder("journal/generations");
        WorkerIdentity last = AvroFile.read(identityFile, WorkerIdentity.class)
                .orElseGet(() ->
                        new WorkerIdentity(settings.id(), UUID.randomUUID().toString(), 0L));
        if (!last.getNode().equals(settings.id()) && !entries().isEmpty()) {
            throw new IllegalStateException(
                    "Expected the data folder of node %s in %s and found the workloads of node %s"
                            .formatted(settings.id(), settings.dataFolder(), last.getNode()));
        }
        // The clock carries the count over a wiped folder, and the count carries it over a clock that was set back.
        long incarnation = Math.max(last.getIncarnation() + 1, clock.millis());
        identity = new WorkerIdentity(settings.id(), last.getWorkerId(), incarnation);
        writeEvenIfFull(identityFile, identity);
    }

    /** Only a worker that has started can remove what fills its disk, so it keeps a little room for this. */
    private static void writeEvenIfFull(Path file, WorkerIdentity identity) throws IOException {
        Path reserve = file.resolveSibling("reserve");
        Files.deleteIfExists(reserve);
        AvroFile.write(file, identity);
        // Not zeros, for which some file systems take no room.
        byte[] filling = new byte[RESERVE_BYTES];
        ThreadLocalRandom.current().nextBytes(filling);
        try {
            Files.write(reserve, filling);
        } catch (IOException e) {
            log.warn("Could not set room aside for the next start: {}", e.toString());
        }
    }

    /** The node whose workloads a data folder holds, if it holds any. No worker need be running. */
    public static Optional<String> nodeWithWorkloadsIn(Path dataFolder) throws IOException {
        Path journal = dataFolder.resolve("journal");
        String[] entries = journal.resolve("generations").toFile().list((folder, name) -> name.endsWith(SUFFIX));
        return entries == null || entries.length == 0
                ? Optional.empty()
                : AvroFile.read(journal.resolve("worker.avro"), WorkerIdentity.class)
                        .map(WorkerIdentity::getNode);
    }

    public String workerId() {
        return identity.getWorkerId();
    }

    public long incarnation() {
        return identity.getIncarnation();
    }

    public List<GenerationEntry> entries() throws IOException {
        List<GenerationEntry> entries = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(generations, "*" + SUFFIX)) {
            for (Path file : files) {
                AvroFile.read(file, GenerationEntry.class).ifPresent(entries::add);
            }
        }
        return entries;
    }

    public void save(GenerationEntry entry) throws IOException {
        AvroFile.write(generations.resolve(GenerationId.of(entry) + SUFFIX), entry);
    }

    /** If a power cut undoes this, the generation is found retired and removed once more. */
    public void forget(GenerationId id) throws IOException {
        Files.deleteIfExists(generations.resolve(id + SUFFIX + AvroFile.DRAFT_SUFFIX));
        Files.deleteIfExists(generations.resolve(id + SUFFIX));
    }
}
