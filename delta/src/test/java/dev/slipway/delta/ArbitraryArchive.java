package dev.slipway.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A tree of files in archives in archives, with a next version. */
record ArbitraryArchive(Format format, int level, long time, byte[] bytes, Map<String, ArbitraryArchive> children) {
    enum Format {
        FILE,
        ZIP,
        TAR,
        GZIP,
        FOREIGN_GZIP,
        ZSTD,
        TWO_MEMBERS,
        AFTER_A_SCRIPT,
        CUT_SHORT
    }

    /** Bytes that begin like a header, and are none. */
    private static final List<byte[]> DECOYS = List.of(
            HexFormat.of().parseHex("504b0304140000000800"),
            HexFormat.of().parseHex("1f8b0800000000000003"),
            HexFormat.of().parseHex("1f8b0808"),
            HexFormat.of().parseHex("37a430ec"));

    static ArbitraryArchive of(Random random, int depth) {
        Format format = depth == 0 ? Format.FILE : Format.values()[random.nextInt(Format.values().length)];
        Map<String, ArbitraryArchive> children = new LinkedHashMap<>();
        int count = format == Format.FILE ? 0 : format == Format.ZIP || format == Format.TAR ? random.nextInt(6) : 1;
        while (children.size() < count) {
            children.put("file-" + random.nextInt(20), of(random, Math.max(0, depth - 1 - random.nextInt(2))));
        }
        return new ArbitraryArchive(
                format,
                random.nextInt(11) - 1,
                1_700_000_000_000L,
                format == Format.FILE ? content(random) : new byte[0],
                children);
    }

    ArbitraryArchive next(Random random) {
        if (random.nextInt(15) == 0) {
            return of(random, 2);
        }
        List<String> names = new ArrayList<>(children.keySet());
        if (random.nextInt(4) == 0) {
            Collections.shuffle(names, random);
        }
        Map<String, ArbitraryArchive> changed = new LinkedHashMap<>();
        names.forEach(name -> changed.put(
                random.nextInt(8) == 0 ? name + "-2" : name,
                random.nextInt(3) == 0 ? children.get(name) : children.get(name).next(random)));
        return new ArbitraryArchive(
                format,
                random.nextInt(8) == 0 ? random.nextInt(10) : level,
                time + random.nextInt(2) * 60_000L,
                Packing.edited(random, bytes),
                changed);
    }

    byte[] pack() throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (Map.Entry<String, ArbitraryArchive> child : children.entrySet()) {
            files.put(child.getKey(), child.getValue().pack());
        }
        byte[] first = files.values().stream().findFirst().orElse(bytes);
        return switch (format) {
            case FILE -> bytes;
            case ZIP -> Packing.zip(files, level < 0 ? Packing.STORED : level, time);
            case TAR -> Packing.tar(files, time);
            case GZIP -> Packing.compressed("gz", first);
            case FOREIGN_GZIP -> Packing.foreignGzip(first);
            case ZSTD -> Packing.compressed("zstd", first);
            case TWO_MEMBERS -> joined(Packing.compressed("gz", first), Packing.compressed("gz", first));
            case AFTER_A_SCRIPT -> joined("#!/bin/sh\n".getBytes(UTF_8), first);
            case CUT_SHORT -> joined(new byte[1], Arrays.copyOf(first, first.length * 2 / 3));
        };
    }

    private static byte[] content(Random random) {
        int length = random.nextInt(1 << random.nextInt(17));
        return switch (random.nextInt(5)) {
            case 0 -> Packing.noise(random, length);
            case 1 -> new byte[length];
            case 2 ->
                joined(joined(new byte[1], DECOYS.get(random.nextInt(DECOYS.size()))), Packing.noise(random, length));
            default -> Packing.text(random, length);
        };
    }

    private static byte[] joined(byte[] one, byte[] other) {
        return ByteBuffer.allocate(one.length + other.length)
                .put(one)
                .put(other)
                .array();
    }
}
