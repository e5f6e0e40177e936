package dev.slipway.cli.api;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** A command cannot go on. The message is written for the user, and may have several lines. */
public class CommandFailedException extends RuntimeException {

    public CommandFailedException(String message) {
        super(message);
    }

    public CommandFailedException(String message, Throwable cause) {
        super(message, cause);
    }

    public static CommandFailedException cannotRead(Object file, IOException cause) {
        return new CommandFailedException("cannot read " + file + ": " + reason(cause), cause);
    }

    public static CommandFailedException cannotWrite(Object file, IOException cause) {
        return new CommandFailedException("cannot write " + file + ": " + reason(cause), cause);
    }

    private static @Nullable String reason(IOException cause) {
        String reason = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "there is no such file";
        } else if (cause instanceof AccessDeniedException denied) {
            reason = "no permission for " + denied.getFile();
        }
        return reason;
    }
}
