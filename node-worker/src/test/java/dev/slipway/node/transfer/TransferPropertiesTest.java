package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.origin.Answer;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Range;
import dev.slipway.origin.Version;
import dev.slipway.schemas.node.Call;
import dev.slipway.schemas.status.ErrorCode;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Seeded histories. A failure names its seed. */
class TransferPropertiesTest extends TransferFixture {

    @Test
    void aSetOfRangesAgreesWithASetOfBits() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            var ranges = new Ranges();
            var bits = new BitSet();
            for (int step = 0; step < 20; step++) {
                Range added = range(random, 200).first(random.nextInt(30));
                ranges.add(added);
                bits.set((int) added.start(), (int) added.end());

                Range window = range(random, 200);
                BitSet missing = bitsOf(List.of(window));
                missing.andNot(bits);
                assertThat(bitsOf(ranges.toList())).as("seed %d", seed).isEqualTo(bits);
                assertThat(ranges.size()).as("seed %d", seed).isEqualTo(bits.cardinality());
                assertThat(bitsOf(ranges.gapsWithin(window)))
                        .as("seed %d", seed)
                        .isEqualTo(missing);
            }
        }
    }

    @Test
    void plannedRangesCoverWhatIsMissingExactlyOnce() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            int total = 1 + random.nextInt(200 * MIB);
            var held = new Ranges();
            for (int i = random.nextInt(10); i > 0; i--) {
                held.add(range(random, total).first(total / 5));
            }
            Ranges covered = Ranges.of(held.toList());
            List<Planner.Claim> claims = new ArrayList<>();
            int shares = 1 + random.nextInt(8);

            for (Optional<Range> next = Planner.next(held, total, claims, shares, 0);
                    next.isPresent();
                    next = Planner.next(held, total, claims, shares, 0)) {
                assertThat(covered.firstWithin(next.get())).as("seed %d", seed).isEmpty();
                covered.add(next.get());
                claims.add(new Planner.Claim(next.get(), 0, false));
            }

            assertThat(covered.toList()).as("seed %d", seed).containsExactly(new Range(0, total));
        }
    }

    @Test
    void whateverIsWrittenAndWheneverItIsKilledTheDigestIsThatOfTheFile() throws Exception {
        for (int seed = 0; seed < 50; seed++) {
            var random = new Random(seed);
            Path file = folder.resolve("part-" + seed);
            int total = 1 + random.nextInt(2000);
            byte[] firstWritten = new byte[total];
            List<Range> saved = List.of();
            var part = new Part(file, true);
            while (!part.isComplete()) {
                part.setTotal(total);
                Range range = range(random, total).first(total / 3 + 1);
                int start = random.nextInt(4) == 0 ? (int) part.held().nextMissing(0) : (int) range.start();
                byte[] bytes = bytes(random, (int) Math.min(range.length(), total - start));
                for (int i = 0; i < bytes.length; i++) {
                    firstWritten[start + i] = part.has(start + i) ? firstWritten[start + i] : bytes[i];
                }
                part.write(start, bytes, bytes.length);
                if (random.nextInt(3) == 0) {
                    part.checkpoint();
                    saved = part.held().toList();
                } else if (random.nextInt(4) == 0) {
                    part.close();
                    part = new Part(file, true);
                    assertThat(part.held().toList()).as("seed %d", seed).isEqualTo(saved);
                }
            }

            assertThat(part.digest()).as("seed %d", seed).contains(sha256(firstWritten));
            assertThat(Files.readAllBytes(file)).as("seed %d", seed).isEqualTo(firstWritten);
            part.close();
        }
    }

    @Test
    void whereverItsFileOrItsCheckpointIsCutAPartClaimsNoByteThatIsNotThere() throws Exception {
        for (int seed = 0; seed < 200; seed++) {
            var random = new Random(seed);
            Path file = folder.resolve("part-" + seed);
            byte[] content = bytes(random, 1 + random.nextInt(2000));
            var part = new Part(file, true);
            part.setTotal(content.length);
            for (int i = 1 + random.nextInt(4); i > 0; i--) {
                Range range = range(random, content.length);
                byte[] piece = Arrays.copyOfRange(content, (int) range.start(), (int) range.end());
                part.write(range.start(), piece, piece.length);
            }
            part.checkpoint();
            part.close();
            Path victim = random.nextBoolean() ? file : folder.resolve("part-" + seed + ".avro");
            byte[] whole = Files.readAllBytes(victim);
            Files.write(victim, Arrays.copyOf(whole, random.nextInt(whole.length)));

            part = new Part(file, true);
            part.setTotal(content.length);
            part.write(0, content, content.length);

            assertThat(part.digest()).as("seed %d", seed).contains(sha256(content));
            part.close();
        }
    }

    @Test
    void oneHonestSourceIsEnoughHoweverUnreliableItIsAndWhateverTheOthersDo() throws Exception {
        settings.put("peer-patience", "200ms");
        Transfers node = node();
        List<Fetching> fetches = new ArrayList<>();
        List<byte[]> contents = new ArrayList<>();
        for (int seed = 0; seed < 40; seed++) {
            var random = new Random(seed);
            byte[] content = bytes(random, 1 + random.nextInt(3 * MIB));
            List<Candidate> sources = new ArrayList<>();
            sources.add(new Candidate(
                    new Erratic("seed " + seed + ", honest", content, true, new Random(random.nextLong())), false));
            for (int i = random.nextInt(4); i > 0; i--) {
                byte[] other = random.nextBoolean()
                        ? content
                        : Arrays.copyOf(
                                bytes(random, KIB), random.nextBoolean() ? content.length : random.nextInt(2 * MIB));
                sources.add(new Candidate(
                        new Erratic("seed " + seed + ", other " + i, other, false, new Random(random.nextLong())),
                        random.nextBoolean()));
            }
            Collections.shuffle(sources, random);
            var wanted = new DownloadTarget(sha256(content), sha256(content), Access.ANY);
            contents.add(content);
            fetches.add(new Fetching(listener -> node.fetch(wanted, sources, Duration.ofSeconds(10), listener)));
        }

        for (int seed = 0; seed < fetches.size(); seed++) {
            try {
                fetches.get(seed).gives(contents.get(seed));
            } catch (Exception | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static byte[] bytes(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    private static Range range(Random random, int limit) {
        int start = random.nextInt(limit);
        return new Range(start, start + 1 + random.nextInt(limit - start));
    }

    private static BitSet bitsOf(List<Range> ranges) {
        var bits = new BitSet();
        ranges.forEach(range -> bits.set((int) range.start(), (int) range.end()));
        return bits;
    }

    /** A source that fails, breaks off, ignores ranges and answers with less than was asked, all at random. */
    private record Erratic(String name, byte[] content, boolean staysAvailable, Random random) implements Origin {

        @Override
        public Call call(Range range, Version unless) {
            return new Call() {
                @Override
                public Answer send() throws Fault {
                    return answer(range);
                }

                @Override
                public void abort() {}
            };
        }

        @Override
        public void close() {}

        private Answer answer(Range asked) throws Fault {
            int luck = random.nextInt(20);
            if (luck < 3) {
                throw Fault.passing("HTTP 503");
            } else if (luck == 3 && !staysAvailable) {
                throw Fault.permanent(ErrorCode.ARTIFACT_DENIED, "HTTP 403");
            }
            long total = content.length;
            if (asked != null && asked.start() >= total) {
                return new Answer.PastTheEnd(total);
            }
            Range range = asked == null || luck == 4 ? null : asked.first(total - asked.start());
            if (range != null && luck < 8) {
                range = range.first(1 + random.nextLong(range.length()));
            }
            Range sent = range == null ? new Range(0, total) : range;
            int length = random.nextInt(4) == 0 ? random.nextInt((int) sent.length() + 1) : (int) sent.length();
            var body = new ByteArrayInputStream(content, (int) sent.start(), length);
            return new Answer.Bytes(body, range, total, new Version("\"" + name + "\"", "/"), true);
        }
    }
}
