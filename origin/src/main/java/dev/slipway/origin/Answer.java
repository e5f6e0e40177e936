package dev.slipway.origin;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** What an origin can say, short of a {@link Fault}. */
public sealed interface Answer {

    /**
     * Content, which need not be the range that was asked for.
     *
     * @param body read to its end or else aborted, and never closed
     * @param range null if the body is the whole artifact
     * @param total the artifact's size, if the origin says
     * @param framed whether the end of the body can be told from a cut connection
     */
    record Bytes(
            InputStream body,
            @Nullable Range range,
            @Nullable Long total,
            @Nullable Version version,
            boolean framed) implements Answer {}

    /** The artifact ends before the range begins. */
    record PastTheEnd(@Nullable Long total) implements Answer {}

    /** The origin may do better if it is asked without a range. */
    record RangeRefused() implements Answer {}

    /** The caller's version is still the current one. */
    record Unchanged() implements Answer {}

    /** A peer expects the artifact and has {@code held} bytes of it, but none of the range. */
    record NotYet(long held) implements Answer {

        /** Over HTTP it is a 503 with the count in this header. */
        public static final String HEADER = "Slipway-Held-Bytes";
    }
}
