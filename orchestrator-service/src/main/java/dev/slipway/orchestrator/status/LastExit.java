package dev.slipway.orchestrator.status;

import dev.slipway.schemas.status.Signals;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

public record LastExit(@Nullable Integer code, @Nullable String signal, Reason reason, Instant at) {

    public enum Reason {
        UNKNOWN,
        EXITED,
        SIGNALLED,
        OUT_OF_MEMORY,
        VANISHED
    }

    /** As a shell gives it. Null if nobody saw the end. */
    public @Nullable Integer shellCode() {
        return signal == null ? code : Signals.codeOf(signal).orElse(null);
    }

    /** What follows "it". */
    public String describe() {
        return switch (reason) {
            case EXITED -> "exited with " + code;
            case SIGNALLED -> "was ended by " + signal;
            case OUT_OF_MEMORY -> "ran out of memory";
            case VANISHED, UNKNOWN -> "was found gone";
        };
    }
}
