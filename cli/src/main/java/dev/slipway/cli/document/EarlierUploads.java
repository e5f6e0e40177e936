package dev.slipway.cli.document;

import static java.util.Objects.requireNonNull;

import dev.slipway.delta.BoundedFolder;
import dev.slipway.delta.Offer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Copies of what was last uploaded from each path over a slow link, from which the next upload is a delta. They are a cache, so whatever
 * goes wrong with them costs only the saving.
 */
final class EarlierUploads {
    private static final long CAPACITY = 4L << 30;

    /** An upload that is quicker than this gains nothing from a delta, which takes about as long to make. */
    private static final Duration SLOW = Duration.ofSeconds(4);

    private static final long FAST = 4 << 20;

    /** @param bytesPerSecond of the last upload that was sent whole */
    record Earlier(String sha256, Path file, long bytesPerSecond) {}

    private final @Nullable Path path;
    private final String gateway;

    EarlierUploads(Map<String, String> variables, String gateway) {
        this.gateway = gateway;
        String shared = variables.getOrDefault("XDG_CACHE_HOME", "");
        String usual = (shared.isEmpty() ? variables.getOrDefault("HOME", "") + "/.cache" : shared) + "/slipway";
        String chosen = variables.getOrDefault(
                "SLIPWAY_CACHE", shared.isEmpty() && !variables.containsKey("HOME") ? "" : usual);
        path = chosen.isEmpty() ? null : Path.of(chosen, "uploads");
    }

    Optional<Earlier> find(Path source) {
        return Optional.ofNullable(path)
                .map(EarlierUploads::folderAt)
                .flatMap(folder -> folder.read(noteOf(source))
                        .filter(note -> note.matches("[0-9a-f]{64} \\d{1,18}"))
                        .map(note -> note.split(" "))
                        .flatMap(note ->
                                folder.find(note[0]).map(file -> new Earlier(note[0], file, Long.parseLong(note[1])))));
    }

    /** A name in the folder, which must have had something {@linkplain #find found} in it. */
    Path draft() throws IOException {
        return folderAt(requireNonNull(path)).draft();
    }

    /** @param file what was sent for the source, which for a folder is its archive */
    void remember(Path source, Path file, String sha256, long bytesPerSecond) {
        if (path == null) {
            return;
        }
        try {
            Optional<Earlier> before = find(source);
            long size = Files.size(file);
            if (size >= Offer.SMALLEST_FILE
                    && size <= CAPACITY / 2
                    && bytesPerSecond < FAST
                    && size / Math.max(1, bytesPerSecond) >= SLOW.toSeconds()) {
                Files.createDirectories(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                BoundedFolder folder = folderAt(path);
                folder.keep(Files.copy(file, folder.draft()), sha256);
                folder.write(noteOf(source), sha256 + " " + bytesPerSecond);
            }
            if (before.isPresent() && !before.get().sha256.equals(sha256)) {
                Files.deleteIfExists(before.get().file);
            }
        } catch (IOException e) {
            // The next upload is whole.
        }
    }

    /** The digits of a name are left out, since they are often its version. */
    private String noteOf(Path source) {
        Path absolute = source.toAbsolutePath().normalize();
        return DigestUtils.sha256Hex(gateway + "\n" + absolute.getParent() + "\n"
                        + String.valueOf(absolute.getFileName()).replaceAll("\\d+", ""))
                + ".note";
    }

    private static BoundedFolder folderAt(Path path) {
        return new BoundedFolder(path, CAPACITY);
    }
}
