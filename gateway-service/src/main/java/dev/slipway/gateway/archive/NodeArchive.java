package dev.slipway.gateway.archive;

import dev.slipway.gateway.disk.DiskReserve;
import dev.slipway.gateway.disk.ReservedFile;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.settings.JoinSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;

/**
 * Keeps the one copy of the archive in the gateway's own folder. It is made when it is first wanted, and named after
 * the files that it was made from, so an upgrade gets a new one. Safe for many threads.
 */
@Component
public final class NodeArchive {

    private static final Logger log = LoggerFactory.getLogger(NodeArchive.class);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final int NAME_DIGITS = 16;

    private final @Nullable Path home;
    private final Path folder;
    private final DiskReserve disk;
    private final Lock making = new ReentrantLock();
    private final AtomicBoolean prepared = new AtomicBoolean();
    private volatile @Nullable Path made;

    @Autowired
    NodeArchive(GatewaySettings gateway, JoinSettings settings) {
        this(settings.home(), gateway.dataDir(), gateway.keepFree().toBytes());
    }

    NodeArchive(@Nullable Path home, Path dataDir, long keepFree) {
        this.home = home;
        folder = dataDir.resolve("node-archive");
        disk = new DiskReserve(dataDir, keepFree);
    }

    /** Begins to make it in the background, the first time. If that fails, {@link #file} tries again and says why. */
    public void prepare() {
        if (home != null && prepared.compareAndSet(false, true)) {
            var thread = new Thread(this::makeAhead, "gateway-node-archive");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Throws a 404 if the gateway knows no installation, and a 507 if the archive would take from the disk's reserve. */
    public Path file() throws IOException, InterruptedException {
        Path known = made;
        if (known != null && Files.exists(known)) {
            return known;
        }
        if (home == null) {
            throw ApiException.notFound("This gateway has no archive for nodes, since bin/slipway did not start it.");
        }
        if (!making.tryLock(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS)) {
            throw ApiException.unavailable("The archive for nodes is still being made. Ask again.");
        }
        try {
            Path file = findOrMake(home);
            made = file;
            return file;
        } finally {
            making.unlock();
        }
    }

    private void makeAhead() {
        try {
            file();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException | RuntimeException e) {
            log.warn("Could not make the archive for nodes: {}", e.toString());
        }
    }

    private Path findOrMake(Path installation) throws IOException {
        List<Path> files = NodeContents.filesOf(installation);
        var stamp = new StringBuilder();
        long bytes = 0;
        for (Path file : files) {
            var attributes = Files.readAttributes(installation.resolve(file), BasicFileAttributes.class);
            stamp.append(file + " " + attributes.size() + " " + attributes.lastModifiedTime() + "\n");
            bytes += attributes.size();
        }
        Path archive = folder.resolve(Digests.of(stamp.toString()).substring(0, NAME_DIGITS) + ".tar.gz");
        if (Files.notExists(archive)) {
            // An earlier release's, or what a crash has left.
            FileSystemUtils.deleteRecursively(folder);
            make(installation, files, bytes, archive);
        }
        return archive;
    }

    private void make(Path installation, List<Path> files, long mostBytes, Path archive) throws IOException {
        Path draft = Files.createDirectories(folder).resolve("draft");
        try (var file = new ReservedFile(
                disk.claim(mostBytes), draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Packer.pack(installation, files, CloseShieldOutputStream.wrap(file.asStream(Long.MAX_VALUE)));
            file.force();
            Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
