package dev.slipway.node.driver;

import java.util.Map;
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

    private static final Map<Integer, String> SIGNALS =
            Map.of(134, "SIGABRT", 137, "SIGKILL", 139, "SIGSEGV", 143, "SIGTERM");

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
        String cause = outOfMemory && code != 0 ? "over its memory limit" : SIGNALS.get(code);
        return "exited with code " + code + (cause == null ? "" : " (" + cause + ")");
    }
}
