package dev.slipway.node.source.flist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.transfer.Hold;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockCacheTest {

    @TempDir
    Path folder;

    @Test
    void aBlockIsNamedByItsBlake2b() {
        // From Python's hashlib.blake2b(b"abc", digest_size=32).
        assertThat(Block.hash("abc".getBytes(UTF_8), 32))
                .isEqualTo("bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
    }

    @Test
    void whatWasUsedLongestAgoGoesFirstAndWhatIsHeldNever() throws Exception {
        var cache = new BlockCache(folder, 20);
        for (String content : List.of("first.....", "second....", "first.....", "third.....")) {
            try (Hold unused = cache.hold(Set.of(block(content).id()))) {
                if (!cache.has(block(content).id())) {
                    cache.write(block(content).id(), content.getBytes(UTF_8));
                }
            }
        }
        assertThat(cache.read(block("second....").id(), block("second...."))).isEmpty();

        var restarted = new BlockCache(folder, 20);
        try (Hold unused = restarted.hold(
                Set.of(block("first.....").id(), block("third.....").id()))) {
            assertThatThrownBy(() -> restarted.write("x", new byte[1])).hasMessageContaining("flist.cache-size");
            assertThat(restarted.read(block("first.....").id(), block("first.....")))
                    .isPresent();
        }
    }

    @Test
    void aDamagedBlockCountsAsMissing() throws Exception {
        var cache = new BlockCache(folder, 20);
        try (Hold unused = cache.hold(Set.of())) {
            cache.write("whole", "who".getBytes(UTF_8));
        }

        assertThat(cache.read("whole", block("whole"))).isEmpty();
    }

    private static Block block(String stored) {
        return new Block(Block.hash(stored.getBytes(UTF_8), 32), "");
    }
}
