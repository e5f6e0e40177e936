package dev.slipway.cli.terminal;

/** For commands that the user pastes. */
public final class Shell {

    private Shell() {}

    /** As one word of a POSIX shell, in quotes only if it needs them. */
    public static String quote(String word) {
        return word.matches("[\\w./-][\\w./:+=-]*") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
