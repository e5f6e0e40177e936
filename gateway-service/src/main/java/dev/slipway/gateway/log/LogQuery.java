package dev.slipway.gateway.log;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.schemas.node.LogLine;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Which lines a reader wants, and in which form.
 *
 * @param search in lower case, and empty for all lines
 * @param tail how many of the last ones, or null for all
 */
record LogQuery(
        String search,
        LogPosition after,
        LogPosition before,
        @Nullable Integer tail,
        LogFormat format) {

    static LogQuery of(
            String search,
            @Nullable String after,
            @Nullable String before,
            @Nullable Integer tail,
            String format,
            boolean follow) {
        requireNotNegative("tail", tail);
        if (follow && before != null) {
            throw ApiException.badParameter("before", "cannot be combined with follow, which has no end");
        }
        return new LogQuery(
                search.toLowerCase(Locale.ROOT),
                after == null ? LogPosition.START : LogPosition.parse("after", after),
                before == null ? LogPosition.END : LogPosition.parse("before", before),
                tail,
                LogFormat.named(format));
    }

    static void requireNotNegative(String name, @Nullable Integer number) {
        if (number != null && number < 0) {
            throw ApiException.badParameter(name, "expected a number from 0 up and found " + number);
        }
    }

    boolean admits(LogPosition position, LogLine line) {
        return position.compareTo(after) > 0
                && position.compareTo(before) < 0
                && (search.isEmpty()
                        || LogText.printable(line.getText())
                                .toLowerCase(Locale.ROOT)
                                .contains(search));
    }
}
