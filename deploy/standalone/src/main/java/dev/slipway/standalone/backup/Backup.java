package dev.slipway.standalone.backup;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Takes a backup of a running {@code up}. The orchestrator stands still while the topics are read, and not for the files. */
public record Backup(Path dataFolder, Stores stores, Folders folders, Logins logins) {

    private static final int ATTEMPTS = 3;

    /** @param unreadable records that were left out, since no service could read them either */
    public record Summary(Manifest manifest, int records, int files, int unreadable) {}

    public Summary writeTo(Path file) throws IOException, InterruptedException {
        requireAPlaceFor(file.toAbsolutePath());
        AvroBytes.trustGeneratedClasses();
        try (var lock = new BackupLock(dataFolder);
                var kafka = new KafkaClient(stores)) {
            lock.claim();
            FileLock pause = lock.askForPause();
            long resumes = System.nanoTime() + OrchestratorPause.LONGEST.toNanos();
            for (int attempt = 0; attempt < ATTEMPTS && System.nanoTime() - resumes < 0; attempt++) {
                try (var writer = new BackupWriter(file)) {
                    var topics = new TopicExport(kafka, new WriterSchemas(stores.registry()), writer);
                    if (topics.copy(Checkpoint.await(kafka))) {
                        pause.release();
                        return finish(writer, topics);
                    }
                }
            }
        }
        throw new CannotRunException(
                "The orchestrator went on while its state was read, so no backup was made. It waits %d s at most."
                        .formatted(OrchestratorPause.LONGEST.toSeconds()));
    }

    /** A blob or a key is on disk before any record names it, so the files that come later fit the records. */
    private Summary finish(BackupWriter writer, TopicExport topics) throws IOException {
        Instant time = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        int files = 0;
        for (var section : folders.bySection().entrySet()) {
            files += writer.addFolder(section.getKey(), section.getValue());
        }
        String[] volumes = folders.volumes().toFile().list();
        var manifest = new Manifest(
                Manifest.FORMAT,
                time,
                Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0),
                topics.changelogs(),
                topics.nodesWithVolumes(),
                volumes == null || volumes.length == 0
                        ? null
                        : folders.volumes().toString());
        writer.finish(manifest, logins);
        return new Summary(manifest, topics.records(), files, topics.unreadable());
    }

    private void requireAPlaceFor(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new CannotRunException(file + " is a folder or a device; name a file for the backup.");
        }
        Path place = requireNonNull(file.getParent()).toRealPath();
        for (Path copied : folders.bySection().values()) {
            if (Files.exists(copied) && place.startsWith(copied.toRealPath())) {
                throw new CannotRunException("A backup cannot be kept in " + copied + ", of which it is a copy.");
            }
        }
    }
}
