package dev.slipway.node.source.git;

import dev.slipway.origin.Fault;
import dev.slipway.schemas.status.ErrorCode;
import java.util.regex.Pattern;

/** Reads what git printed when it failed. Its exit code is the same for every cause. */
final class GitErrors {

    private static final Pattern CAUSE = Pattern.compile("(?i)^(fatal|error|ssh)|denied|verification failed");
    private static final Pattern REDIRECTED = Pattern.compile("returned error: 30\\d");
    private static final Pattern DENIED = Pattern.compile(
            "(?i)authentication failed|could not read (username|password)|permission denied|returned error: 40[137]"
                    + "|host key verification failed|certificate");
    private static final Pattern NOT_FOUND = Pattern.compile(
            "(?i)not found|does not appear to be a git|is this a git repository|not exported|returned error: 4(?!08|25|29)"
                    + "|not our ref|unadvertised object|shallow capabilities|couldn't find remote ref|transport '.*' not allowed"
                    + "|strange (hostname|pathname)|cannot run ssh");
    private static final int MAX_LENGTH = 300;

    private GitErrors() {}

    static Fault in(String output) {
        String found = "that git says: " + cause(output);
        if (output.contains("No space left on device")) {
            return Fault.permanent(ErrorCode.NO_SPACE, "the node's disk full");
        } else if (REDIRECTED.matcher(output).find()) {
            return Fault.permanent(
                    ErrorCode.ARTIFACT_NOT_FOUND,
                    "a redirect, which is not followed; give the URL that it leads to, often the same with .git");
        } else if (DENIED.matcher(output).find()) {
            return Fault.permanent(
                    ErrorCode.ARTIFACT_DENIED,
                    output.contains("could not read Username") ? "that it wants a login, or another one" : found);
        }
        return NOT_FOUND.matcher(output).find()
                ? Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, found)
                : Fault.passing(found);
    }

    /** The server has a say in it, so it is cut down to one short line of plain text. */
    static String cause(String output) {
        return plain(output.lines()
                .filter(CAUSE.asPredicate())
                .findFirst()
                .orElse("nothing")
                .replaceFirst("^fatal: ", ""));
    }

    static String plain(String text) {
        String line = text.replaceAll("\\p{C}", " ").strip();
        return line.substring(0, Math.min(line.length(), MAX_LENGTH));
    }
}
