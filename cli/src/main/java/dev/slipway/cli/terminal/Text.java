package dev.slipway.cli.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Makes text harmless on a terminal, and measures it in columns. */
final class Text {

    private static final Pattern ESCAPE_SEQUENCE =
            Pattern.compile("\\e(\\[[0-?]*[ -/]*[@-~]|][^\\a\\e]*(\\a|\\e\\\\))");

    private Text() {}

    /** Drops colours and the like, and shows any other character that a terminal would obey as '?'. Tabs stay. */
    static String defuse(String text) {
        String visible =
                text.indexOf('\033') < 0 ? text : ESCAPE_SEQUENCE.matcher(text).replaceAll("");
        StringBuilder safe = new StringBuilder(visible.length());
        for (int i = 0; i < visible.length(); i++) {
            char c = visible.charAt(i);
            boolean reordersText = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
            safe.append((Character.isISOControl(c) && c != '\t') || reordersText ? '?' : c);
        }
        return safe.toString();
    }

    static int width(String text) {
        return text.codePoints().map(Text::width).sum();
    }

    /** Breaks at spaces only, so that a digest or a URL can still be copied. */
    static List<String> wrap(String text, int columns) {
        List<String> lines = new ArrayList<>();
        String rest = text;
        while (width(rest) > columns) {
            int fitting = take(rest, columns).length();
            int before = rest.lastIndexOf(' ', fitting);
            int space = before > 0 ? before : rest.indexOf(' ', fitting + 1);
            if (space < 0) {
                break;
            }
            lines.add(rest.substring(0, space));
            rest = rest.substring(space + 1);
        }
        lines.add(rest);
        return lines;
    }

    /** The longest start of the text that fits. */
    static String take(String text, int columns) {
        int end = 0;
        int used = 0;
        while (end < text.length()) {
            int c = text.codePointAt(end);
            used += width(c);
            if (used > columns) {
                break;
            }
            end += Character.charCount(c);
        }
        return text.substring(0, end);
    }

    private static int width(int c) {
        int type = Character.getType(c);
        if (type == Character.NON_SPACING_MARK || type == Character.ENCLOSING_MARK || type == Character.FORMAT) {
            return 0;
        }
        boolean wide = (c >= 0x1100 && c <= 0x115F)
                || (c >= 0x2E80 && c <= 0xA4CF)
                || (c >= 0xAC00 && c <= 0xD7A3)
                || (c >= 0xF900 && c <= 0xFAFF)
                || (c >= 0xFE30 && c <= 0xFE6F)
                || (c >= 0xFF00 && c <= 0xFF60)
                || (c >= 0x1F300 && c <= 0x1FAFF)
                || (c >= 0x20000 && c <= 0x3FFFD);
        return wide ? 2 : 1;
    }
}
