package dev.slipway.gateway.log;

import dev.slipway.gateway.http.ApiException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a line is in its environment's log. It is the same on every gateway, since it comes from Kafka's offset. */
record LogPosition(long offset, int line) implements Comparable<LogPosition> {

    static final LogPosition START = new LogPosition(-1, 0);
    static final LogPosition END = new LogPosition(Long.MAX_VALUE, 0);

    private static final Pattern FORM = Pattern.compile("(\\d{1,18})-(\\d{1,9})");

    static LogPosition parse(String parameter, String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ApiException.badParameter(parameter, "expected a line's position and found '" + text + "'");
        }
        return new LogPosition(Long.parseLong(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    @Override
    public int compareTo(LogPosition other) {
        return offset != other.offset ? Long.compare(offset, other.offset) : Integer.compare(line, other.line);
    }

    @Override
    public String toString() {
        return offset + "-" + line;
    }
}
