package dev.slipway.node.unpack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.unpack.Archives.Item;
import dev.slipway.schemas.status.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.unit.DataSize;

/** Seeded archives. A failure names its seed. */
class UnpackerPropertiesTest {

    private static final List<String> FORMATS = List.of("zip", "tar", "gz", "zstd", "bzip2", "zip", "tar");

    @TempDir
    Path temp;

    private final Unpacker unpacker =
            new Unpacker(new UnpackLimits(DataSize.ofMegabytes(8), 1000, DataSize.ofBytes(0)));

    @Test
    void whateverTheNamesAndLinksNothingOutsideIsTouchedOrReachable() throws Exception {
        int accepted = 0;
        for (int seed = 0; seed < 600; seed++) {
            var random = new Random(seed);
            List<Item> items = new ArrayList<>();
            for (int i = 1 + random.nextInt(5); i > 0; i--) {
                String name = path(random, "a", "a", "b", "b", "c", "c", "c", ".", "..");
                String target = path(random, "a", "b", "c", ".", "..");
                items.add(
                        switch (random.nextInt(8)) {
                            case 0, 1, 2 -> Archives.symlink(name, target);
                            case 3 -> Archives.hardLink(name, target);
                            case 4 -> Archives.folder(name, 0700);
                            default -> Archives.file(name, "inside");
                        });
            }
            // Deep enough that even a broken unpacker would stay within the test's own folder.
            Path top = temp.resolve("case-" + seed);
            Path parent = Files.createDirectories(top.resolve("up/".repeat(8)));
            Path neighbour = Files.writeString(parent.resolve("a"), "outside");
            Path work = parent.resolve("work");

            boolean unpacked =
                    unpacks(Archives.pack(seed % 2 == 0 ? "tar" : "zip", items), random.nextInt(2), work, seed);

            assertThat(neighbour).as("seed %d", seed).hasContent("outside");
            assertThat(Files.getAttribute(neighbour, "unix:nlink"))
                    .as("seed %d", seed)
                    .isEqualTo(1);
            try (Stream<Path> all = Files.walk(top)) {
                for (Path path : all.filter(each -> !parent.startsWith(each) && !each.equals(neighbour))
                        .toList()) {
                    Path real = unpacked && Files.exists(path) ? path.toRealPath() : path;
                    assertThat(real).as("seed %d", seed).startsWithRaw(real == path ? work : work.toRealPath());
                }
            }
            accepted += unpacked ? 1 : 0;
        }
        assertThat(accepted).as("archives that were accepted").isBetween(60, 540);
    }

    @Test
    void aTreeOfFilesComesOutAsItWentIn() throws Exception {
        for (int seed = 0; seed < 50; seed++) {
            var random = new Random(seed);
            List<Item> items = tree(random);
            Path work = temp.resolve("case-" + seed);

            assertThat(unpacks(Archives.pack(FORMATS.get(seed % FORMATS.size()), items), 0, work, seed))
                    .as("seed %d", seed)
                    .isTrue();

            for (Item item : items) {
                Path file = work.resolve(item.name());
                assertThat(Files.readString(file)).as("seed %d", seed).isEqualTo(item.text());
                assertThat((int) Files.getAttribute(file, "unix:mode") & 0777)
                        .as("seed %d", seed)
                        .isEqualTo(item.mode());
            }
        }
    }

    @Test
    void damageIsNeverAnythingButABadArtifact() throws Exception {
        int refused = 0;
        for (int seed = 0; seed < 500; seed++) {
            var random = new Random(seed);
            byte[] archive = Archives.pack(FORMATS.get(seed % FORMATS.size()), tree(random));
            for (int i = 1 + random.nextInt(4); i > 0; i--) {
                archive[random.nextInt(archive.length)] = (byte) random.nextInt();
            }
            refused += unpacks(archive, 0, temp.resolve("case-" + seed), seed) ? 0 : 1;
        }
        assertThat(refused).isGreaterThan(200);
    }

    @Test
    void whereTheFormatHasAChecksumADamagedOrCutArchiveNeverGivesAFileWithOtherContent() throws Exception {
        List<String> formats = List.of("zip", "gz", "bzip2");
        for (int seed = 0; seed < 450; seed++) {
            var random = new Random(seed);
            List<Item> items = tree(random);
            byte[] archive = Archives.pack(formats.get(seed % formats.size()), items);
            // Past the first bytes, without which it would be a plain file.
            int at = 10 + random.nextInt(archive.length - 10);
            boolean cut = random.nextInt(3) == 0;
            archive[at] = (byte) (archive[at] ^ (1 << random.nextInt(8)));
            Path work = temp.resolve("case-" + seed);

            if (unpacks(cut ? Arrays.copyOf(archive, at) : archive, 0, work, seed)) {
                for (Item item : items) {
                    // A zip's names and modes have no checksum, so a flipped bit may rename or lock a file.
                    Path file = work.resolve(item.name());
                    if (cut || Files.isRegularFile(file)) {
                        Files.setPosixFilePermissions(file, Set.of(PosixFilePermission.OWNER_READ));
                        assertThat(file).as("seed %d", seed).hasContent(item.text());
                    }
                }
            }
        }
    }

    private boolean unpacks(byte[] archive, int strip, Path work, int seed) throws Exception {
        try {
            unpacker.unpack(Files.write(temp.resolve("artifact"), archive), "artifact", strip, work, read -> {});
            return true;
        } catch (StepFailure failure) {
            assertThat(failure.code())
                    .as("seed %d: %s", seed, failure.getMessage())
                    .isEqualTo(ErrorCode.BAD_ARTIFACT);
            return false;
        } catch (RuntimeException e) {
            throw new AssertionError("seed " + seed, e);
        }
    }

    private static List<Item> tree(Random random) {
        List<Item> items = new ArrayList<>();
        for (int i = 1 + random.nextInt(6); i > 0; i--) {
            String name = path(random, "lib", "two words", "\u65e5\u672c", ".hidden", "x".repeat(60)) + "/file-" + i;
            items.add(Archives.file(
                    name, Long.toString(random.nextLong()).repeat(random.nextInt(40)), 0400 | random.nextInt(0400)));
        }
        return items;
    }

    private static String path(Random random, String... parts) {
        return random.ints(1 + random.nextInt(3), 0, parts.length)
                .mapToObj(i -> parts[i])
                .collect(Collectors.joining("/"));
    }
}
