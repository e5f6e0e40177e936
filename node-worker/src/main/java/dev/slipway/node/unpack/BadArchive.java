package dev.slipway.node.unpack;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.EOFException;
import java.util.regex.Pattern;

/** The ways to say BAD_ARTIFACT. Names come from the archive, so they are cut short and lose control characters. */
final class BadArchive {

    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}]");
    private static final int LONGEST_TEXT = 200;

    private BadArchive() {}

    static StepFailure found(String expected, String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + expected + " and found " + found);
    }

    static StepFailure outside(String name) {
        return found("every entry to stay inside the working folder", quoted(name) + ", which leads out of it");
    }

    static StepFailure tooManyEntries(UnpackLimits limits) {
        return found("at most " + limits.maxEntries() + " entries (slipway.node.unpack.max-entries)", "more");
    }

    static StepFailure damaged(Exception cause) {
        String detail = cause instanceof EOFException ? "it ends too early" : String.valueOf(cause.getMessage());
        return new StepFailure(
                ErrorCode.BAD_ARTIFACT,
                "expected a whole archive and found one that cannot be read: " + printable(detail),
                cause);
    }

    static String quoted(String name) {
        return "'" + printable(name) + "'";
    }

    private static String printable(String text) {
        String shown = text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
        return UNPRINTABLE.matcher(shown).replaceAll("?");
    }
}
