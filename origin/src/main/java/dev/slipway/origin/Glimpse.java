package dev.slipway.origin;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the first bytes of an artifact show: that its origin lets the asker in, and which file it has.
 *
 * @param fingerprint equal for two askers who are given the same file. Null if the origin names no version or no size
 */
public record Glimpse(
        @Nullable Version version,
        @Nullable Long size,
        @Nullable String fingerprint) {
    private static final int LENGTH = 256;

    public static Glimpse of(Origin origin, Duration silence) throws Fault, InterruptedException {
        var watch = new Watch(origin.name(), silence);
        Origin.Call call = origin.call(new Range(0, LENGTH), null);
        return watch.await(call, () -> read(call, watch, OutputStream.nullOutputStream(), LENGTH));
    }

    /**
     * Reads all of an artifact, in one request and with no second try.
     *
     * @param out must throw no {@link IOException}, which would be taken for the network's
     */
    public static Glimpse whileCopying(Origin origin, Duration silence, OutputStream out)
            throws Fault, InterruptedException {
        var watch = new Watch(origin.name(), silence);
        Origin.Call call = origin.call(null, null);
        return watch.await(call, () -> read(call, watch, out, Long.MAX_VALUE));
    }

    private static Glimpse read(Origin.Call call, Watch watch, OutputStream out, long limit) throws Fault, IOException {
        if (!(call.send() instanceof Answer.Bytes answer)) {
            throw Fault.passing("an answer that does not fit the request");
        }
        byte[] beginning = answer.body().readNBytes(LENGTH);
        out.write(beginning);
        long length = beginning.length + watch.copy(answer.body(), out, limit - beginning.length, bytes -> {});
        Version version = answer.version();
        Long size = answer.total();
        if (size != null && length != Math.min(size, limit)) {
            throw Fault.passing("another number of bytes than it has announced");
        }
        return new Glimpse(
                version,
                size,
                version == null || size == null
                        ? null
                        : DigestUtils.sha256Hex(version.tag() + "\n" + size + "\n"
                                + HexFormat.of().formatHex(beginning)));
    }
}
