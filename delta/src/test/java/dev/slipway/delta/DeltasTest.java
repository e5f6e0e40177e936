package dev.slipway.delta;

import static dev.slipway.delta.Packing.STORED;
import static dev.slipway.delta.Packing.compressed;
import static dev.slipway.delta.Packing.edited;
import static dev.slipway.delta.Packing.noise;
import static dev.slipway.delta.Packing.tar;
import static dev.slipway.delta.Packing.text;
import static dev.slipway.delta.Packing.zip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltasTest extends DeltaCase {
    private static final long MONDAY = 1_700_000_000_000L;
    private static final long TUESDAY = MONDAY + 86_400_000;

    private final Random random = new Random(1);
    private final Map<String, byte[]> before = new TreeMap<>();
    private final Map<String, byte[]> after = new TreeMap<>();

    DeltasTest() {
        for (int i = 0; i < 100; i++) {
            before.put("shop/Class" + i + ".class", text(random, 8 * KIB));
        }
        after.putAll(before);
        after.compute("shop/Class50.class", (name, bytes) -> edited(random, bytes));
    }

    @ParameterizedTest
    @ValueSource(ints = {STORED, 0, 1, 6, 9})
    void oneChangedEntryCostsLittleAtAnyLevelAlsoIfEveryTimeIsNew(int level) throws IOException {
        assertThat(roundTrip(zip(before, level, MONDAY), zip(after, level, TUESDAY)))
                .isLessThan(4 * KIB);
    }

    @Test
    void soDoesOneInAJarWithANewNameInAWarInAGzippedTar() throws IOException {
        byte[] base = compressed(
                "gz",
                tar(Map.of("shop.war", zip(Map.of("lib/shop-1.jar", zip(before, 6, MONDAY)), 9, MONDAY)), MONDAY));
        byte[] target = compressed(
                "gz",
                tar(Map.of("shop.war", zip(Map.of("lib/shop-2.jar", zip(after, 6, MONDAY)), 9, TUESDAY)), TUESDAY));

        assertThat(roundTrip(base, target)).isLessThan(2 * KIB);
    }

    @Test
    void entriesAreFoundWhereverTheyHaveMovedAndWhateverTheyAreCalled() throws IOException {
        List<byte[]> contents = new ArrayList<>(after.values());
        Collections.shuffle(contents, random);
        Map<String, byte[]> moved = new LinkedHashMap<>();
        contents.forEach(content -> moved.put("moved/" + moved.size(), content));

        assertThat(roundTrip(zip(before, 6, MONDAY), zip(moved, 6, MONDAY))).isLessThan(5 * KIB);
    }

    @Test
    void aProgramWhoseEveryAddressHasMovedIsStillLikeItsPredecessor() throws IOException {
        byte[] base = noise(random, 300 * KIB);
        byte[] target = base.clone();
        for (int i = 0; i < target.length; i += 100) {
            target[i]++;
        }

        assertThat(roundTrip(base, edited(random, target))).isLessThan(base.length / 20);
    }

    @Test
    void aLargeChangeSpansSegmentsAlsoInsideAStream() throws IOException {
        byte[] kept = noise(random, MIB);
        byte[] added = noise(random, Segment.MOST_NEW_BYTES + KIB);

        assertThat(roundTrip(
                        zip(Map.of("a", kept), 1, MONDAY),
                        zip(new TreeMap<>(Map.of("a", kept, "b", added)), 1, MONDAY)))
                .isLessThan(added.length + 2 * KIB);
    }

    @Test
    void theZerosOfADiskTakeNoRoom() throws IOException {
        byte[] disk = new byte[40 * MIB];
        System.arraycopy(text(random, 100 * KIB), 0, disk, 20 * MIB, 100 * KIB);
        byte[] base = compressed("zstd", disk);
        disk[30 * MIB] = 1;
        byte[] delta = make(base, compressed("zstd", disk));

        byte[] result = apply(base, delta, new Allowance(folder, bytes -> {}, Duration.ofMinutes(2), 0));

        assertThat(Arrays.mismatch(Packing.contentOf(result), disk)).isEqualTo(-1);
        assertThat(delta).hasSizeLessThan(KIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"xz", "zstd", "bzip2", "foreign"})
    void whatCannotBeCompressedAlikeGivesItsContentWhichIsTheBaseOfTheNext(String format) throws IOException {
        byte[] first = packed(format, tar(before, MONDAY));
        byte[] second = packed(format, tar(after, MONDAY));

        byte[] result = apply(first, make(first, second), allowance());

        assertThat(DeltaReader.outcomeOf(folder.resolve("made")).exact()).isFalse();
        assertThat(Compression.isOn(file("result", result))).isTrue();
        assertThat(Packing.contentOf(result)).isEqualTo(tar(after, MONDAY));
        assertThat(Packing.contentOf(apply(result, make(second, first), allowance())))
                .isEqualTo(tar(before, MONDAY));
        assertThatThrownBy(() ->
                        DeltaMaker.make(file("a", first), file("b", second), true, folder.resolve("none"), allowance()))
                .hasMessageContaining("cannot be reproduced");
    }

    @Test
    void unrelatedFilesGiveNoneAndTheStoreRemembersThat() throws Exception {
        var store = new DeltaStore(new BoundedFolder(folder.resolve("store"), MIB), bytes -> {}, false);
        var base = new DeltaStore.Known("a".repeat(64), file("a", noise(random, 100 * KIB)));
        var target = new DeltaStore.Known("b".repeat(64), file("b", noise(random, 100 * KIB)));

        assertThatThrownBy(() -> store.make(base, target))
                .isInstanceOf(DeltaException.class)
                .hasMessageContaining("too little in common");
        Files.delete(target.file());
        assertThatThrownBy(() -> store.make(base, target)).hasMessageContaining("too little in common");
    }

    @Test
    void aDeltaIsMadeOnceAndTheLongestUnusedGivesWay() throws Exception {
        var kept = new BoundedFolder(folder.resolve("store"), 20 * KIB);
        var store = new DeltaStore(kept, bytes -> {}, false);
        var base = new DeltaStore.Known("a".repeat(64), file("a", zip(before, 6, MONDAY)));
        var target = new DeltaStore.Known("b".repeat(64), file("b", zip(after, 6, MONDAY)));

        Offer offer = store.make(base, target);
        Files.delete(target.file());
        assertThat(store.make(base, target)).isEqualTo(offer);

        store.file(offer.sha256()).orElseThrow().toFile().setLastModified(System.currentTimeMillis() - 60_000);
        kept.write("other", "x".repeat(14 * KIB));
        assertThat(store.find(base.sha256(), target.sha256())).isEmpty();
        assertThat(kept.find("other")).isPresent();
    }

    @Test
    void anotherBaseIsNoticed() throws IOException {
        byte[] base = tar(before, MONDAY);
        byte[] delta = make(base, tar(after, MONDAY));
        base[5000]++;

        assertThatThrownBy(() -> apply(base, delta, allowance())).hasMessageContaining("other bytes than it should");
        assertThatThrownBy(() -> apply(new byte[10], delta, allowance())).hasMessageContaining("does not fit its base");
    }

    @Test
    void applyingEndsWithItsAllowanceWhateverTheHeaderSays() throws IOException {
        byte[] base = noise(random, MIB);
        var script = new ByteArrayOutputStream();
        LongStream.of(0, 0).forEach(number -> Segment.writeNumber(number, script));
        for (int i = 0; i < 50_000; i++) {
            Segment.writeNumber(Segment.Step.COPY.with(MIB), script);
            Segment.writeNumber(i == 0 ? 0 : -MIB, script);
        }
        var bomb = new ByteArrayOutputStream();
        var out = new DataOutputStream(bomb);
        new Outcome(true, Long.MAX_VALUE, "0".repeat(64)).write(out);
        Segment.writeBlock(script.toByteArray(), new byte[0], 1, out);
        Segment.writeBlock(new byte[0], new byte[0], 1, out);

        assertThatThrownBy(() ->
                        apply(base, bomb.toByteArray(), new Allowance(folder, bytes -> {}, Duration.ofMinutes(2), 0)))
                .hasMessageContaining("too much disk");
        assertThatThrownBy(
                        () -> apply(base, bomb.toByteArray(), new Allowance(folder, bytes -> {}, Duration.ZERO, MIB)))
                .hasMessageContaining("too long");
        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left.map(file -> file.getFileName().toString())).containsExactlyInAnyOrder("base", "delta");
        }
    }

    private static byte[] packed(String format, byte[] content) throws IOException {
        return format.equals("foreign") ? Packing.foreignGzip(content) : compressed(format, content);
    }
}
