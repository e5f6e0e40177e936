package dev.slipway.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** To repeat one case, pass {@code -Ddelta.first=SEED -Ddelta.cases=1}. */
class DeltaPropertiesTest extends DeltaCase {
    private static final long FIRST = Long.getLong("delta.first", 0);
    private static final long CASES = Long.getLong("delta.cases", 300);

    @Test
    void aDeltaGivesTheNewContentOfAnyArchive() throws IOException {
        Set<Boolean> kinds = new HashSet<>();
        for (long seed = FIRST; seed < FIRST + CASES; seed++) {
            var random = new Random(seed * 0x9e3779b97f4a7c15L);
            ArbitraryArchive earlier = ArbitraryArchive.of(random, 1 + random.nextInt(9));
            byte[] base = earlier.pack();
            byte[] target = earlier.next(random).pack();

            byte[] result = apply(base, make(base, target), allowance());

            boolean exact = DeltaReader.outcomeOf(folder.resolve("made")).exact();
            kinds.add(exact);
            assertThat(
                            exact
                                    ? Arrays.mismatch(result, target)
                                    : Arrays.mismatch(Packing.contentOf(result), Packing.contentOf(target)))
                    .as("seed %d", seed)
                    .isEqualTo(-1);
        }
        assertThat(kinds).hasSize(CASES < 100 ? kinds.size() : 2);
    }
}
