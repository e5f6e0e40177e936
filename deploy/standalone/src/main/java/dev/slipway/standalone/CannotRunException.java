package dev.slipway.standalone;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.core.NestedExceptionUtils;

/** Its message is all that the user sees: what is wrong and, where we know, what to do. */
public final class CannotRunException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public CannotRunException(String message) {
        this(message, null);
    }

    public CannotRunException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    static String explain(Throwable failure) {
        return failure instanceof CannotRunException
                ? String.valueOf(failure.getMessage())
                : "Slipway cannot run: " + reason(failure) + ".";
    }

    /** The first cause of a failure, as the end of a sentence. */
    public static String reason(Throwable failure) {
        String reason = describe(NestedExceptionUtils.getMostSpecificCause(failure));
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BindException binding) {
                return "the setting " + binding.getName() + " is not valid: " + reason;
            }
        }
        return reason;
    }

    private static String describe(Throwable cause) {
        // The message of each of these is nothing but the path.
        if (cause instanceof FileSystemException file && file.getReason() == null) {
            if (file instanceof AccessDeniedException) {
                return "no permission for " + file.getFile();
            }
            if (file instanceof FileAlreadyExistsException) {
                return "the file " + file.getFile() + " is in the way";
            }
            if (file instanceof NoSuchFileException) {
                return "there is no " + file.getFile();
            }
        }
        String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        return message.lines().findFirst().orElse(message).replaceFirst("\\.$", "");
    }
}
