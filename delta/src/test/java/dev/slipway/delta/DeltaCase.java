package dev.slipway.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.io.TempDir;

/** Makes and applies deltas between arrays. */
abstract class DeltaCase {
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    @TempDir
    Path folder;

    /** Made anew, since ext4 flushes a file that is written over. */
    Path file(String name, byte[] bytes) throws IOException {
        Files.deleteIfExists(folder.resolve(name));
        return Files.write(folder.resolve(name), bytes);
    }

    Allowance allowance() {
        return new Allowance(folder, bytes -> {}, Duration.ofMinutes(2), 64 * MIB);
    }

    /** However little it saves. */
    byte[] make(byte[] base, byte[] target) throws IOException {
        DeltaMaker.make(
                file("base", base), file("target", target), false, Long.MAX_VALUE, folder.resolve("made"), allowance());
        return Files.readAllBytes(folder.resolve("made"));
    }

    byte[] apply(byte[] base, byte[] delta, Allowance allowance) throws IOException {
        var result = new ByteArrayOutputStream();
        DeltaReader.apply(file("base", base), file("delta", delta), result, allowance);
        return result.toByteArray();
    }

    /** Returns the delta's size, once it has given the very bytes. */
    int roundTrip(byte[] base, byte[] target) throws IOException {
        byte[] delta = make(base, target);
        assertThat(Arrays.mismatch(apply(base, delta, allowance()), target)).isEqualTo(-1);
        return delta.length;
    }
}
