package dev.slipway.node.driver;

import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.LastExit;
import dev.slipway.schemas.status.Signals;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How an execution ended.
 *
 * @param code as a shell gives it, so 128 and the signal's number after a signal; null if nobody saw the end
 * @param account what to say in place of a code, for what is no process
 */
public record Exit(
        @Nullable Integer code,
        boolean outOfMemory,
        @Nullable String account) {

    public Exit(@Nullable Integer code, boolean outOfMemory) {
        this(code, outOfMemory, null);
    }

    public boolean succeeded() {
        return code != null && code == 0;
    }

    /** Such as "exited with code 42". */
    public String description() {
        if (code == null) {
            return Objects.requireNonNullElse(account, "ended without an exit code, as when the machine restarts");
        }
        String signal = signal();
        String end = signal == null ? "exited with code " + code : "was killed by " + signal + " (code " + code + ")";
        return reason() == ExitReason.OUT_OF_MEMORY ? "ran out of memory and " + end : end;
    }

    /** As stage events carry it. */
    public LastExit at(Instant time) {
        String signal = signal();
        return new LastExit(signal == null ? code : null, signal, reason(), time);
    }

    private ExitReason reason() {
        if (code == null) {
            return ExitReason.VANISHED;
        }
        if (outOfMemory && code != 0) {
            return ExitReason.OUT_OF_MEMORY;
        }
        return signal() == null ? ExitReason.EXITED : ExitReason.SIGNALLED;
    }

    /** Neither a shell nor Podman tells a signal from a program that exits with that signal's code. */
    private @Nullable String signal() {
        return code == null ? null : Signals.nameOf(code).orElse(null);
    }
}
