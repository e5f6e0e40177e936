package dev.slipway.node.unpack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Reads zip archives, and tells JARs and WARs from them. */
final class Zip {

    private static final String FIRST_ENTRY = "PK\3\4";
    private static final String END = "PK\5\6";
    private static final String END_OF_ZIP64 = "PK\6\6";
    private static final int END_LENGTH = 22;
    private static final int END_OF_ZIP64_LENGTH = 56;
    private static final int LONGEST_TAIL = 66 * 1024;
    private static final int LONGEST_LINK = 4096;
    private static final Pattern MAIN_CLASS = Pattern.compile("(?im)^Main-Class:");

    private Zip() {}

    static boolean startsAsOne(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String magic = new String(in.readNBytes(4), ISO_8859_1);
            return magic.equals(FIRST_ENTRY) || magic.equals(END);
        }
    }

    static boolean endsAsOne(Path file) throws IOException {
        return declaredEntries(file) >= 0;
    }

    static ArtifactKind kindOf(Path file, boolean namedJar, UnpackLimits limits) throws IOException, StepFailure {
        try (ZipFile zip = open(file, limits)) {
            if (hasMainClass(zip)) {
                return ArtifactKind.JAR;
            }
            if (zip.stream().anyMatch(entry -> entry.getName().startsWith("WEB-INF/"))) {
                return ArtifactKind.WAR;
            }
            return namedJar ? ArtifactKind.JAR : ArtifactKind.ARCHIVE;
        }
    }

    static void unpack(Path file, Destination destination, UnpackLimits limits, LongConsumer bytesRead)
            throws IOException, StepFailure, InterruptedException {
        try (ZipFile zip = open(file, limits)) {
            List<ZipArchiveEntry> entries = Collections.list(zip.getEntriesInPhysicalOrder());
            destination.expect(
                    entries.stream().mapToLong(ZipArchiveEntry::getSize).sum());
            for (ZipArchiveEntry entry : entries) {
                write(zip, entry, destination, bytesRead);
            }
        }
        bytesRead.accept(Files.size(file));
    }

    private static void write(ZipFile zip, ZipArchiveEntry header, Destination destination, LongConsumer bytesRead)
            throws IOException, StepFailure, InterruptedException {
        // Windows records no modes, and what it packs has to be able to run.
        int mode = (header.getUnixMode() & 0777) == 0 ? 0755 : header.getUnixMode();
        var entry = new Entry(nameOf(header), mode, header.getLastModifiedTime());
        if (entry.name().startsWith("__MACOSX/")) {
            destination.skip();
        } else if (entry.name().endsWith("/")) {
            destination.folder(entry);
        } else if (header.getGeneralPurposeBit().usesEncryption()) {
            throw BadArchive.found("a zip without a password", "one on " + BadArchive.quoted(entry.name()));
        } else {
            double ratio = (double) header.getCompressedSize() / Math.max(1, header.getSize());
            LongConsumer position = read -> bytesRead.accept(header.getDataOffset() + (long) (read * ratio));
            try (var content =
                    new CheckedInputStream(new MeteredStream(zip.getInputStream(header), position), new CRC32())) {
                if (header.isUnixSymlink()) {
                    destination.symbolicLink(entry.name(), new String(content.readNBytes(LONGEST_LINK), UTF_8));
                } else {
                    destination.archivedFile(entry, content);
                }
                boolean wasRead = content.read() < 0;
                if (wasRead && content.getChecksum().getValue() != header.getCrc()) {
                    throw BadArchive.found("a whole archive", "a wrong CRC for " + BadArchive.quoted(entry.name()));
                }
            }
        }
    }

    /** Many tools write UTF-8 without saying so. Windows writes one of its code pages, and does not say which. */
    private static String nameOf(ZipArchiveEntry entry) throws StepFailure {
        try {
            boolean named = entry.getNameSource() == ZipArchiveEntry.NameSource.UNICODE_EXTRA_FIELD;
            return (named
                            ? entry.getName()
                            : UTF_8.newDecoder()
                                    .decode(ByteBuffer.wrap(entry.getRawName()))
                                    .toString())
                    .replace('\\', '/');
        } catch (CharacterCodingException e) {
            throw BadArchive.found(
                    "names in UTF-8",
                    BadArchive.quoted(entry.getName())
                            + " in a code page of Windows; pack a tar instead, or use 7-Zip with 'cu=on'");
        }
    }

    private static boolean hasMainClass(ZipFile zip) throws IOException {
        ZipArchiveEntry manifest = zip.getEntry("META-INF/MANIFEST.MF");
        if (manifest == null) {
            return false;
        }
        try (InputStream in = zip.getInputStream(manifest)) {
            return MAIN_CLASS.matcher(new String(in.readNBytes(1 << 20), UTF_8)).find();
        }
    }

    /** Opening a zip reads its whole index into memory, so the number of entries is checked first. */
    private static ZipFile open(Path file, UnpackLimits limits) throws IOException, StepFailure {
        long entries = declaredEntries(file);
        if (entries < 0) {
            throw BadArchive.found("a whole zip", "one without its index, as when it is cut short");
        }
        if (entries > limits.maxEntries()) {
            throw BadArchive.tooManyEntries(limits);
        }
        return ZipFile.builder().setPath(file).get();
    }

    /** The count in the record that ends a zip, or -1 if the file has none. */
    private static long declaredEntries(Path file) throws IOException {
        byte[] tail;
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(0, Files.size(file) - LONGEST_TAIL));
            tail = in.readAllBytes();
        }
        String text = new String(tail, ISO_8859_1);
        int end = text.lastIndexOf(END, tail.length - END_LENGTH);
        if (end < 0) {
            return -1;
        }
        ByteBuffer fields = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
        int count = Short.toUnsignedInt(fields.getShort(end + 10));
        int end64 = text.lastIndexOf(END_OF_ZIP64, end - END_OF_ZIP64_LENGTH);
        return count == 0xFFFF && end64 >= 0 ? fields.getLong(end64 + 32) : count;
    }
}
