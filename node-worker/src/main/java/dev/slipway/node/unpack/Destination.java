package dev.slipway.node.unpack;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The folder that one archive is written to, within the limits. A later entry replaces an earlier one of its name. */
final class Destination {

    private static final Pattern FAULT_OF_THE_NAME = Pattern.compile("File name too long|Not a directory");

    private static final byte[] APPLE_DOUBLE = {0, 5, 0x16, 7};

    private final UnpackLimits limits;
    private final Path root;
    private final int strip;
    private final Confinement confinement;
    private final byte[] buffer = new byte[128 * 1024];
    private final List<Path> links = new ArrayList<>();
    private int entries;
    private int placed;
    private long written;

    /** The value of {@code written} up to which the disk was last seen to have room. */
    private long roomUntil;

    Destination(Path folder, int strip, UnpackLimits limits) throws StepFailure {
        try {
            this.root = Files.createDirectories(folder).toRealPath();
        } catch (IOException e) {
            throw StepFailure.ofDisk("make the working folder", e);
        }
        this.limits = limits;
        this.strip = strip;
        this.confinement = new Confinement(root, strip);
    }

    /** Fails early if so many more bytes would pass the limit or fill the disk. */
    void expect(long bytes) throws StepFailure {
        long most = limits.maxSize().toBytes();
        if (bytes > most - written) {
            throw BadArchive.found("at most " + most + " bytes once unpacked (slipway.node.unpack.max-size)", "more");
        }
        if (written + bytes > roomUntil) {
            long room = Math.max(
                    0, root.toFile().getUsableSpace() - limits.keepFree().toBytes());
            if (bytes > room) {
                throw new StepFailure(
                        ErrorCode.NO_SPACE,
                        "expected room for " + bytes + " more bytes to unpack and found " + room + " free");
            }
            roomUntil = written + room;
        }
    }

    /** Its owner keeps all rights, or the node could neither fill it nor remove it. */
    void folder(Entry entry) throws StepFailure, InterruptedException {
        write(entry.name(), path -> {
            Path folder = Files.isSymbolicLink(path) ? confinement.follow(path) : path;
            Files.createDirectories(folder);
            Files.setPosixFilePermissions(folder, Entry.permissions(entry.mode() | 0700));
        });
    }

    /** macOS keeps a file's extended attributes in one beside it, which programs elsewhere take for a file of theirs. */
    void archivedFile(Entry entry, InputStream content) throws StepFailure, IOException, InterruptedException {
        var in = new PushbackInputStream(content, APPLE_DOUBLE.length);
        byte[] start =
                ("/" + entry.name()).matches("(?s).*/\\._[^/]*") ? in.readNBytes(APPLE_DOUBLE.length) : new byte[0];
        if (Arrays.equals(start, APPLE_DOUBLE)) {
            skip();
        } else {
            in.unread(start);
            file(entry, in);
        }
    }

    void file(Entry entry, InputStream content) throws StepFailure, InterruptedException {
        write(entry.name(), path -> {
            Files.deleteIfExists(path);
            try (OutputStream out = Files.newOutputStream(path, CREATE_NEW)) {
                for (int count = read(content); count > 0; count = read(content)) {
                    expect(count);
                    out.write(buffer, 0, count);
                    written += count;
                }
            }
            if (entry.modified() != null) {
                Files.setLastModifiedTime(path, entry.modified());
            }
            Files.setPosixFilePermissions(path, Entry.permissions(entry.mode()));
        });
    }

    /** Leaves holes where the content is zero, and counts only the rest. It is on the disk when this returns. */
    void sparseFile(String name, InputStream content) throws StepFailure, InterruptedException {
        byte[] zeros = new byte[buffer.length];
        write(name, path -> {
            try (var out = new RandomAccessFile(path.toFile(), "rw")) {
                out.setLength(0);
                long length = 0;
                for (int count = read(content); count > 0; count = read(content)) {
                    if (!Arrays.equals(buffer, 0, count, zeros, 0, count)) {
                        expect(count);
                        out.seek(length);
                        out.write(buffer, 0, count);
                        written += count;
                    }
                    length += count;
                }
                out.setLength(length);
                out.getFD().sync();
            }
        });
    }

    void symbolicLink(String name, String target) throws StepFailure, InterruptedException {
        if (target.isEmpty()) {
            throw BadArchive.found("a target for the link " + BadArchive.quoted(name), "none");
        }
        write(name, path -> link(path, Path.of(target)));
    }

    void hardLink(String name, String target) throws StepFailure, InterruptedException {
        write(name, path -> {
            Path original = confinement.place(target).orElse(root);
            if (Files.isSymbolicLink(original)) {
                link(path, Files.readSymbolicLink(original));
            } else if (!Files.isRegularFile(original, NOFOLLOW_LINKS)) {
                throw BadArchive.found(
                        "the hard link " + BadArchive.quoted(name) + " to name an earlier file",
                        BadArchive.quoted(target));
            } else if (!original.equals(path)) {
                Files.deleteIfExists(path);
                Files.createLink(path, original);
            }
        });
    }

    /** Counts an entry that is not written, such as a device. */
    void skip() throws StepFailure, InterruptedException {
        count();
    }

    void requireEntries() throws StepFailure {
        if (placed == 0) {
            throw entries == 0 || strip == 0
                    ? BadArchive.found("an archive with files in it", "an empty one")
                    : BadArchive.found("files below the " + strip + " leading folders that strip drops", "none");
        }
    }

    /** Last, because a later entry can change where an earlier link leads. */
    void requireLinksInside() throws StepFailure, IOException {
        for (Path link : links) {
            if (Files.isSymbolicLink(link)) {
                confinement.follow(link);
            }
        }
    }

    private void link(Path path, Path target) throws IOException {
        Files.deleteIfExists(path);
        links.add(Files.createSymbolicLink(path, target));
    }

    private void write(String name, Writer writer) throws StepFailure, InterruptedException {
        count();
        try {
            Optional<Path> path = confinement.place(name);
            if (path.isPresent()) {
                Path parent = Confinement.parentOf(path.get());
                if (!Files.isDirectory(parent)) {
                    Files.createDirectories(parent);
                }
                writer.writeTo(path.get());
                placed++;
            }
        } catch (FileAlreadyExistsException | DirectoryNotEmptyException e) {
            throw BadArchive.found("each name to be either a file or a folder", "both at " + BadArchive.quoted(name));
        } catch (InvalidPathException e) {
            throw BadArchive.found(
                    "names that this node can write in its encoding, " + System.getProperty("native.encoding") + ",",
                    BadArchive.quoted(name));
        } catch (IOException e) {
            if (FAULT_OF_THE_NAME.matcher(String.valueOf(e.getMessage())).find()) {
                throw BadArchive.found("names that a file system can hold", BadArchive.quoted(name));
            }
            throw StepFailure.ofDisk("unpack " + BadArchive.quoted(name), e);
        }
    }

    private void count() throws StepFailure, InterruptedException {
        Unpacker.throwIfInterrupted();
        if (++entries > limits.maxEntries()) {
            throw BadArchive.tooManyEntries(limits);
        }
    }

    /** Keeps a fault of the archive apart from a fault of the disk. */
    private int read(InputStream content) throws StepFailure, InterruptedException {
        Unpacker.throwIfInterrupted();
        try {
            return content.readNBytes(buffer, 0, buffer.length);
        } catch (IOException e) {
            throw BadArchive.damaged(e);
        }
    }

    private interface Writer {
        void writeTo(Path path) throws IOException, StepFailure, InterruptedException;
    }
}
