package dev.slipway.node.failure;

import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.util.Objects;
import java.util.regex.Pattern;

/** A step cannot be done. The message goes to public topics, so it holds no credential, query, secret or output. */
public final class StepFailure extends Exception {

    private static final Pattern FULL_DISK = Pattern.compile("No space left on device|Disk quota exceeded");

    private final ErrorCode code;

    public StepFailure(ErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    public StepFailure(ErrorCode code, String message, Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /**
     * A fault of the node's own disk: NO_SPACE if it is full, else INTERNAL.
     *
     * @param action what could not be done, such as "write to the cache"
     */
    public static StepFailure ofDisk(String action, IOException cause) {
        if (FULL_DISK.matcher(String.valueOf(cause.getMessage())).find()) {
            return new StepFailure(
                    ErrorCode.NO_SPACE, "expected room to " + action + " and found the disk full", cause);
        }
        return new StepFailure(ErrorCode.INTERNAL, "could not " + action + ": " + cause, cause);
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
