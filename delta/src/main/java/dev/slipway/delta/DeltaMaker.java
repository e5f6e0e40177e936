package dev.slipway.delta;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.commons.codec.digest.DigestUtils;

/** Makes deltas. The memory that it takes does not grow with the files. */
public final class DeltaMaker {
    /** A delta that is larger than this share of the file is not worth applying. */
    private static final double WORTHWHILE = 0.8;

    private DeltaMaker() {}

    /**
     * Writes a delta that turns the base, or any file with its content, into the target.
     *
     * @param exactOnly whether to throw if only the target's content could be had from it
     * @throws DeltaException if it would save too little, or take more than its allowance
     */
    public static Outcome make(Path base, Path target, boolean exactOnly, Path delta, Allowance allowance)
            throws IOException {
        return make(base, target, exactOnly, (long) (WORTHWHILE * Files.size(target)), delta, allowance);
    }

    static Outcome make(Path base, Path target, boolean exactOnly, long mostBytes, Path delta, Allowance allowance)
            throws IOException {
        try (Space bytes = Space.ofBytes(target, allowance);
                Space content = Space.ofContent(target, allowance)) {
            Optional<Gzip> gzip = Gzip.reproduce(bytes, content);
            boolean exact = gzip.isPresent() || !Compression.isOn(target);
            if (exactOnly && !exact) {
                throw DeltaException.lasting("a file whose compression cannot be reproduced");
            }
            Space described = exact ? bytes : content;
            MessageDigest digest = DigestUtils.getSha256Digest();
            described.copy(0, described.size(), digest::update);
            var outcome = new Outcome(exact, described.size(), HexFormat.of().formatHex(digest.digest()));
            try (Space earlier = Space.ofContent(base, allowance);
                    var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(delta)))) {
                var indexed = new Base(earlier);
                var writer = new SegmentWriter(indexed, out, mostBytes, allowance);
                outcome.write(out);
                if (gzip.isPresent()) {
                    gzip.get().wrap(new Comparer(indexed, content, writer), bytes, writer);
                } else {
                    new Comparer(indexed, content, writer).compareAll(0);
                }
                writer.flush();
            }
            return outcome;
        }
    }

    /** How a whole file was compressed. */
    private record Gzip(int headerLength, Deflation.Recipe recipe) {
        static Optional<Gzip> reproduce(Space bytes, Space content) throws IOException {
            OptionalInt header = Cutter.gzipHeaderOf(bytes);
            return header.isEmpty()
                    ? Optional.empty()
                    : Deflation.reproduce(new Deflation.Stretch(content, 0, content.size()), bytes, header.getAsInt())
                            .map(recipe -> new Gzip(header.getAsInt(), recipe));
        }

        void wrap(Comparer content, Space bytes, SegmentWriter writer) throws IOException {
            bytes.copy(0, headerLength, writer::add);
            writer.begin(recipe.level());
            content.compareAll(1);
            writer.end();
            bytes.copy(recipe.end(), bytes.size() - recipe.end(), writer::add);
        }
    }
}
