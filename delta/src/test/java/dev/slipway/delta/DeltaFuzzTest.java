package dev.slipway.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Damages real deltas: their bytes, and the numbers of their scripts, which zstd would otherwise hide. To repeat one case, pass
 * {@code -Dfuzz.first=SEED -Dfuzz.cases=1}.
 */
class DeltaFuzzTest extends DeltaCase {
    private static final long FIRST = Long.getLong("fuzz.first", 0);
    private static final long CASES = Long.getLong("fuzz.cases", 4000);
    private static final int CASES_FOR_A_DELTA = 200;
    private static final List<Long> EDGES = List.of(
            0L,
            1L,
            -1L,
            2L,
            3L,
            42L,
            1L << 20,
            1L << 31,
            (1L << 32) + 4,
            1L << 40,
            Long.MAX_VALUE,
            Long.MIN_VALUE,
            Long.MAX_VALUE - 2);

    @Test
    void aDamagedDeltaIsRefusedOrGivesTheRightContent() throws IOException {
        Map<String, Integer> refusals = new TreeMap<>();
        byte[] base = {};
        byte[] target = {};
        byte[] delta = {};
        for (long seed = FIRST; seed < FIRST + CASES; seed++) {
            if (seed == FIRST || seed % CASES_FOR_A_DELTA == 0) {
                var random = new Random(seed / CASES_FOR_A_DELTA * 0x9e3779b97f4a7c15L);
                ArbitraryArchive earlier = ArbitraryArchive.of(random, 3);
                base = Packing.zip(Map.of("all", earlier.pack()), 6, 0);
                target = Packing.zip(Map.of("all", earlier.next(random).pack()), 6, 0);
                delta = make(base, target);
            }
            var random = new Random(seed * 0x9e3779b97f4a7c15L);
            try {
                byte[] result = apply(
                        base,
                        random.nextInt(3) == 0 ? withOtherBytes(delta, random) : withOtherNumbers(delta, random),
                        allowance());
                assertThat(DeltaReader.outcomeOf(folder.resolve("delta")).exact() ? result : Packing.contentOf(result))
                        .as("seed %d", seed)
                        .isEqualTo(target);
            } catch (DeltaException refused) {
                refusals.merge(refused.getMessage(), 1, Integer::sum);
            } catch (IOException | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        System.out.println(CASES + " damaged deltas: " + refusals);
        assertThat(refusals)
                .as("the cases reach the reader's checks")
                .hasSizeGreaterThanOrEqualTo(CASES < 4000 ? 0 : 12);
    }

    private static byte[] withOtherBytes(byte[] delta, Random random) {
        byte[] damaged =
                Arrays.copyOf(delta, random.nextInt(4) == 0 ? 1 + random.nextInt(delta.length + 20) : delta.length);
        for (int count = random.nextInt(4); count > 0; count--) {
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        }
        return damaged;
    }

    /** Of the first segment. */
    private static byte[] withOtherNumbers(byte[] delta, Random random) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(delta));
        Outcome outcome = Outcome.read(in);
        List<Long> numbers = new ArrayList<>();
        for (ByteBuffer script = Segment.readBlock(Segment.MOST_SCRIPT, new byte[0], in); script.hasRemaining(); ) {
            numbers.add(Segment.readNumber(script));
        }
        for (int count = 1 + random.nextInt(3); count > 0 && !numbers.isEmpty(); count--) {
            int at = random.nextInt(numbers.size());
            switch (random.nextInt(6)) {
                case 0 -> numbers.set(at, EDGES.get(random.nextInt(EDGES.size())));
                case 1 -> numbers.set(at, numbers.get(at) + random.nextInt(17) - 8);
                case 2 -> numbers.remove(at);
                case 3 ->
                    numbers.addAll(
                            at, List.copyOf(numbers.subList(at, Math.min(numbers.size(), at + random.nextInt(8)))));
                case 4 ->
                    numbers.addAll(
                            at,
                            Collections.nCopies(1 + random.nextInt(7), Segment.Step.BEGIN.with(random.nextInt(12))));
                default -> numbers.set(at, random.nextLong() >> random.nextInt(64));
            }
        }
        var script = new ByteArrayOutputStream();
        numbers.forEach(number -> Segment.writeNumber(number, script));
        var damaged = new ByteArrayOutputStream();
        var out = new DataOutputStream(damaged);
        new Outcome(outcome.exact(), random.nextInt(4) == 0 ? Long.MAX_VALUE : outcome.size(), outcome.sha256())
                .write(out);
        Segment.writeBlock(script.toByteArray(), new byte[0], 1, out);
        in.transferTo(out);
        return damaged.toByteArray();
    }
}
