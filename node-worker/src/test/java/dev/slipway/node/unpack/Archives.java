package dev.slipway.node.unpack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Makes archives, well-formed and otherwise. */
final class Archives {

    /** Fixed, so that the same items always give the same bytes. */
    private static final long MODIFIED_MILLIS = 1_700_000_000_000L;

    private Archives() {}

    /** The text is a file's content or a link's target. */
    record Item(byte type, String name, String text, int mode) {}

    static Item file(String name, String text) {
        return file(name, text, 0644);
    }

    static Item file(String name, String text, int mode) {
        return new Item(TarConstants.LF_NORMAL, name, text, mode);
    }

    static Item folder(String name, int mode) {
        return new Item(TarConstants.LF_DIR, name + "/", "", mode);
    }

    static Item symlink(String name, String target) {
        return new Item(TarConstants.LF_SYMLINK, name, target, 0777);
    }

    static Item hardLink(String name, String target) {
        return new Item(TarConstants.LF_LINK, name, target, 0644);
    }

    /** The format is {@code zip}, {@code tar}, or the name of a compressor for a tar. */
    static byte[] pack(String format, List<Item> items) throws IOException {
        return switch (format) {
            case "zip" -> zip(items, zip -> {});
            case "tar" -> tar(items);
            default -> compress(format, tar(items));
        };
    }

    static byte[] compress(String format, byte[] bytes) throws IOException {
        var out = new ByteArrayOutputStream();
        try (OutputStream compressor = new CompressorStreamFactory().createCompressorOutputStream(format, out)) {
            compressor.write(bytes);
        }
        return out.toByteArray();
    }

    /** An item with the mode 0 is written as on Windows. */
    static byte[] zip(List<Item> items, Consumer<ZipArchiveOutputStream> options) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var zip = new ZipArchiveOutputStream(out)) {
            options.accept(zip);
            for (Item item : items) {
                var entry = new ZipArchiveEntry(item.name()) {
                    @Override
                    public String getName() {
                        return item.name();
                    }
                };
                entry.setTime(MODIFIED_MILLIS);
                if (item.mode() != 0) {
                    entry.setUnixMode(item.mode() | (item.type() == TarConstants.LF_SYMLINK ? UnixStat.LINK_FLAG : 0));
                }
                zip.putArchiveEntry(entry);
                zip.write(item.text().getBytes(UTF_8));
                zip.closeArchiveEntry();
            }
        }
        return out.toByteArray();
    }

    private static byte[] tar(List<Item> items) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(out, "UTF-8")) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Item item : items) {
                boolean hasContent = item.type() == TarConstants.LF_NORMAL;
                byte[] content = hasContent ? item.text().getBytes(UTF_8) : new byte[0];
                var entry = new TarArchiveEntry(item.name(), item.type(), true);
                entry.setModTime(MODIFIED_MILLIS);
                entry.setMode(item.mode());
                entry.setSize(content.length);
                entry.setLinkName(hasContent ? "" : item.text());
                tar.putArchiveEntry(entry);
                tar.write(content);
                tar.closeArchiveEntry();
            }
        }
        return out.toByteArray();
    }
}
