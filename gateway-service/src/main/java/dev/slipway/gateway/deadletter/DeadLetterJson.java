package dev.slipway.gateway.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.slipway.schemas.request.DeadLetter;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter without the record itself.
 *
 * @param id its offset among the dead letters
 * @param topic where the record came from, as do the partition and the offset; "timer" for a timer
 * @param bytes how much of the record's value was kept
 */
record DeadLetterJson(
        long id,
        Instant time,
        String topic,
        int partition,
        long offset,
        @Nullable String key,
        String reason,
        int bytes) {

    /** @param value in Base64, as it was on its topic */
    record WithValue(
            @JsonUnwrapped DeadLetterJson letter, @Nullable String value) {}

    static DeadLetterJson of(long id, DeadLetter letter) {
        ByteBuffer value = letter.getValue();
        return new DeadLetterJson(
                id,
                letter.getTime(),
                letter.getTopic(),
                letter.getPartition(),
                letter.getOffset(),
                letter.getKey(),
                letter.getReason(),
                value == null ? 0 : value.remaining());
    }

    static WithValue withValue(long id, DeadLetter letter) {
        ByteBuffer value = letter.getValue();
        return new WithValue(
                of(id, letter),
                value == null
                        ? null
                        : UTF_8.decode(Base64.getEncoder().encode(value.duplicate()))
                                .toString());
    }
}
