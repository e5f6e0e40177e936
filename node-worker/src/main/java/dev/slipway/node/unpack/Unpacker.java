package dev.slipway.node.unpack;

import dev.slipway.delta.Compression;
import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.LongConsumer;

/** Puts an artifact into a working folder. Safe for any number of threads. */
public final class Unpacker {

    private final UnpackLimits limits;

    Unpacker(UnpackLimits limits) {
        this.limits = limits;
    }

    /**
     * The bytes decide. The name only settles whether a zip with neither a main class nor a WEB-INF is a JAR, and
     * whether a script may have a JAR appended. A damaged archive is an ARCHIVE, so that unpacking says what is wrong.
     */
    public ArtifactKind kindOf(Path file, String fileName) {
        boolean namedJar = fileName.toLowerCase(Locale.ROOT).endsWith(".jar");
        try {
            if (Zip.startsAsOne(file)) {
                return Zip.kindOf(file, namedJar, limits);
            }
            if (Tar.isOne(file)) {
                return ArtifactKind.ARCHIVE;
            }
            if (Compression.isOn(file)) {
                return ArtifactKind.COMPRESSED;
            }
            return namedJar && Zip.endsAsOne(file) ? ArtifactKind.JAR : ArtifactKind.FILE;
        } catch (IOException | StepFailure | IllegalArgumentException e) {
            return ArtifactKind.ARCHIVE;
        }
    }

    /**
     * Unpacks an ARCHIVE into the folder, which is made if need be, and writes any other kind there under
     * {@link #nameIn its name}. Interrupt the thread to cancel. After a failure, the caller removes what has been written.
     *
     * @param strip how many leading folders to drop from each name in an archive
     * @param bytesRead hears how much of {@code file} has been read so far; it is called often
     */
    public void unpack(Path file, String fileName, int strip, Path folder, LongConsumer bytesRead)
            throws StepFailure, InterruptedException {
        unpack(file, fileName, strip, folder, bytesRead, false);
    }

    /** An image's sources may have links that lead anywhere, since a build copies them as they are. Nothing is written through one. */
    public void unpackContext(Path file, Path folder) throws StepFailure, InterruptedException {
        unpack(file, "Dockerfile", 0, folder, bytes -> {}, true);
    }

    private void unpack(Path file, String fileName, int strip, Path folder, LongConsumer bytesRead, boolean anyLinks)
            throws StepFailure, InterruptedException {
        try {
            ArtifactKind kind = kindOf(file, fileName);
            if (kind == ArtifactKind.FILE || kind == ArtifactKind.COMPRESSED) {
                Impostors.refuse(file, fileName);
            }
            if (kind != ArtifactKind.ARCHIVE) {
                copy(file, fileName, kind, new Destination(folder, 0, limits), bytesRead);
                return;
            }
            var destination = new Destination(folder, strip, limits);
            if (Zip.startsAsOne(file)) {
                Zip.unpack(file, destination, limits, bytesRead);
            } else {
                Tar.unpack(file, destination, bytesRead);
            }
            destination.requireEntries();
            if (!anyLinks) {
                destination.requireLinksInside();
            }
        } catch (IOException | IllegalArgumentException e) {
            // The archive readers report some malformed fields as illegal arguments.
            throwIfInterrupted();
            throw BadArchive.damaged(e);
        } catch (StepFailure e) {
            throwIfInterrupted();
            throw e;
        }
    }

    /** The name of an artifact that is one file in the folder that it was written to. Decompressing takes a suffix off. */
    public static String nameIn(Path folder, String fileName) {
        return Files.exists(folder.resolve(fileName)) ? fileName : Compression.withoutSuffix(fileName);
    }

    /** Whether it is compressed with gzip, xz, zstd or bzip2. A damaged file is, so that expanding says what is wrong. */
    public boolean isCompressed(Path file) {
        try {
            return Compression.isOn(file);
        } catch (IOException e) {
            return true;
        }
    }

    /** Writes one file, decompressed if it is compressed, into the folder as a sparse file. Otherwise as {@link #unpack}. */
    public void expand(Path file, String fileName, Path folder, LongConsumer bytesRead)
            throws StepFailure, InterruptedException {
        try (InputStream raw = new MeteredStream(Files.newInputStream(file), bytesRead);
                InputStream content = Compression.undo(raw)) {
            new Destination(folder, 0, limits).sparseFile(fileName, content);
        } catch (IOException e) {
            throwIfInterrupted();
            throw BadArchive.damaged(e);
        } catch (StepFailure e) {
            throwIfInterrupted();
            throw e;
        }
    }

    private static void copy(
            Path file, String fileName, ArtifactKind kind, Destination destination, LongConsumer bytesRead)
            throws IOException, StepFailure, InterruptedException {
        boolean compressed = kind == ArtifactKind.COMPRESSED;
        int mode = compressed || kind == ArtifactKind.FILE ? 0755 : 0644;
        destination.expect(Files.size(file));
        try (InputStream raw = new MeteredStream(Files.newInputStream(file), bytesRead);
                InputStream content = compressed ? Compression.undo(raw) : raw) {
            destination.file(
                    new Entry(
                            compressed ? Compression.withoutSuffix(fileName) : fileName,
                            mode,
                            Files.getLastModifiedTime(file)),
                    content);
        }
    }

    /** An interrupt closes a file's channel, which then looks like any other fault of the disk. */
    static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
