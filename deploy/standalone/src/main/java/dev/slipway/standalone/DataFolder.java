package dev.slipway.standalone;

import dev.slipway.schemas.folder.PrivateFolders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** A data folder that this process alone is using. The system ends the claim with the process, however that ends. */
final class DataFolder implements AutoCloseable {

    static final String LOCK = "slipway.lock";

    private final Path root;
    private final FileChannel claim;

    private DataFolder(Path root, FileChannel claim) {
        this.root = root;
        this.claim = claim;
    }

    static Path byDefault(Map<String, String> environment) {
        String chosen = environment.getOrDefault("SLIPWAY_DATA", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen);
        }
        String shared = environment.getOrDefault("XDG_DATA_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return shared.isEmpty() ? Path.of(home, ".local", "share", "slipway") : Path.of(shared, "slipway");
    }

    /** The folder becomes its owner's alone, since it holds plans and credentials. */
    static DataFolder claim(Path path) {
        Path root = path.toAbsolutePath().normalize();
        try {
            return new DataFolder(root, lock(PrivateFolders.forOwner(root)));
        } catch (IOException e) {
            throw new CannotRunException(
                    "Cannot keep data in %s: %s.".formatted(root, CannotRunException.reason(e)), e);
        }
    }

    /** Whether another process is using it. Changes nothing. */
    static boolean isClaimed(Path root) throws IOException {
        if (!Files.isRegularFile(root.resolve(LOCK))) {
            return false;
        }
        try (var channel = FileChannel.open(root.resolve(LOCK), StandardOpenOption.READ)) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null;
        }
    }

    Path root() {
        return root;
    }

    Path resolve(String name) {
        return root.resolve(name);
    }

    @Override
    public void close() throws IOException {
        claim.close();
    }

    private static FileChannel lock(Path root) throws IOException {
        Path file = root.resolve(LOCK);
        var channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            String pid = Files.readString(file).strip();
            throw new CannotRunException(
                    "Slipway is already running on %s%s; stop it, or choose another folder with --data."
                            .formatted(root, pid.isEmpty() ? "" : " as process " + pid));
        }
        byte[] pid = (ProcessHandle.current().pid() + "\n").getBytes(StandardCharsets.US_ASCII);
        // Over the old one, which needs no room on a full disk.
        channel.write(ByteBuffer.wrap(pid));
        channel.truncate(pid.length);
        return channel;
    }
}
