package dev.slipway.standalone;

/** For commands that are printed, to be pasted into a shell. */
public final class Shell {

    private Shell() {}

    public static String quote(Object word) {
        String text = word.toString();
        return text.matches("[\\w/.:@,+=-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
