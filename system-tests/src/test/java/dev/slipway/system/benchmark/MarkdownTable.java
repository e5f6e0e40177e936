package dev.slipway.system.benchmark;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Figures, as docs/performance.md shows them. */
final class MarkdownTable {

    private final StringBuilder text = new StringBuilder("\n");

    MarkdownTable(String... headings) {
        row(headings);
        row(Collections.nCopies(headings.length, "---").toArray(String[]::new));
    }

    /** Three significant digits, but never fewer than the whole part has. */
    static String figure(double value) {
        return value >= 100
                ? String.format(Locale.ROOT, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(new MathContext(value < 1 ? 2 : 3))
                        .toPlainString();
    }

    static String figure(double value, String unit) {
        return figure(value) + " " + unit;
    }

    static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    MarkdownTable row(String... cells) {
        text.append(List.of(cells).stream().collect(Collectors.joining(" | ", "| ", " |\n")));
        return this;
    }

    /** Two measurements, and the second as a multiple of the first. */
    MarkdownTable growth(String what, double first, double second, String unit) {
        return row(what, figure(first, unit), figure(second, unit), figure(second / first));
    }

    void print() {
        System.out.println(text);
    }
}
