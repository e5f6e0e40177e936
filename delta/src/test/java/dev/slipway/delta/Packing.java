package dev.slipway.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Makes content, and packs it in the ways that artifacts are. */
final class Packing {
    static final int STORED = -2;

    private Packing() {}

    static byte[] noise(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** It compresses to about a third. */
    static byte[] text(Random random, int length) {
        var text = new StringBuilder();
        while (text.length() < length) {
            text.append(Integer.toString(random.nextInt(1500) * 7919, 36)).append(' ');
        }
        return text.substring(0, length).getBytes(UTF_8);
    }

    /** With a few bytes in place of a few others. */
    static byte[] edited(Random random, byte[] before) {
        int at = random.nextInt(before.length + 1);
        int end = Math.min(before.length, at + random.nextInt(40));
        var after = new ByteArrayOutputStream();
        after.write(before, 0, at);
        after.writeBytes(text(random, random.nextInt(60)));
        after.write(before, end, before.length - end);
        return after.toByteArray();
    }

    static byte[] zip(Map<String, byte[]> files, int level, long time) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var entry = new ZipEntry(file.getKey());
                entry.setTime(time);
                if (level == STORED) {
                    var crc = new CRC32();
                    crc.update(file.getValue());
                    entry.setMethod(ZipEntry.STORED);
                    entry.setSize(file.getValue().length);
                    entry.setCrc(crc.getValue());
                } else {
                    zip.setLevel(level);
                }
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    static byte[] tar(Map<String, byte[]> files, long time) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().length);
                entry.setModTime(time);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    /** @param format as Commons Compress names it */
    static byte[] compressed(String format, byte[] content) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, bytes)) {
            out.write(content);
        }
        return bytes.toByteArray();
    }

    /** As no level of zlib's would write it. */
    static byte[] foreignGzip(byte[] content) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes, true)) {
            out.write(content, 0, content.length / 2);
            out.flush();
            out.write(content, content.length / 2, content.length - content.length / 2);
        }
        return bytes.toByteArray();
    }

    static byte[] contentOf(byte[] file) throws IOException {
        try (InputStream content = Compression.undo(new ByteArrayInputStream(file))) {
            return content.readAllBytes();
        }
    }
}
