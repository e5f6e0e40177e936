package dev.slipway.system.benchmark;

import java.util.Locale;
import java.util.Map;

/** Draws how many times better or worse Slipway did, as bars to either side of parity on a logarithmic scale. */
final class RatioChart {

    private static final int WIDTH = 900;
    private static final int TOP = 56;
    private static final int ROW = 30;
    private static final int LABELS_END = 470;
    private static final int PARITY = 660;

    /** Room for the longest bar on either side. */
    private static final int REACH = 130;

    private RatioChart() {}

    /** @param ratios Nomad's figure divided by Slipway's */
    static String svg(Map<Work, Double> ratios) {
        double widest = ratios.values().stream()
                .mapToDouble(ratio -> Math.abs(Math.log(ratio)))
                .reduce(1, Math::max);
        int height = TOP + ROW * ratios.size() + 10;
        var svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img"
                     font-family="sans-serif" font-size="13" fill="#1f2328">
                <title>Slipway against Nomad on the same work</title>
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                <text x="16" y="32" font-weight="bold">Times less time or memory, on a logarithmic scale</text>
                <text x="%3$d" y="32" text-anchor="end">← Nomad is better</text>
                <text x="%4$d" y="32">Slipway is better →</text>
                <path d="M%5$d 18V%6$d" stroke="#59636e"/>
                """, WIDTH, height, PARITY - 10, PARITY + 10, PARITY, height - 10));
        int y = TOP;
        for (Map.Entry<Work, Double> ratio : ratios.entrySet()) {
            svg.append(bar(ratio.getKey(), ratio.getValue(), REACH / widest, y));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(Work work, double ratio, double scale, int y) {
        boolean won = ratio >= 1;
        double length = Math.abs(Math.log(ratio)) * scale;
        return format(
                """
                <text x="%d" y="%d" text-anchor="end">%s</text>
                <rect x="%.1f" y="%d" width="%.1f" height="18" fill="%s"/>
                <text x="%.1f" y="%d" text-anchor="%s">%.1f×</text>
                """,
                LABELS_END,
                y + 14,
                work.title().replace("`", ""),
                won ? PARITY : PARITY - length,
                y,
                length,
                won ? "#0969da" : "#bc4c00",
                won ? PARITY + length + 6 : PARITY - length - 6,
                y + 14,
                won ? "start" : "end",
                won ? ratio : 1 / ratio);
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
