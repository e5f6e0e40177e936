package dev.slipway.cli.terminal;

import java.util.ArrayList;
import java.util.List;

/** One immutable line of styled text. Whatever is put into it is made harmless first. */
public final class Line {

    public static final Line EMPTY = new Line(List.of());

    private static final String ELLIPSIS = "...";

    private final List<Span> spans;

    private Line(List<Span> spans) {
        this.spans = spans;
    }

    public static Line of(String text) {
        return EMPTY.add(text);
    }

    public static Line of(Style style, String text) {
        return EMPTY.add(style, text);
    }

    /** A state or a stage, in its colour. */
    public static Line ofState(String state) {
        return of(Style.of(state), state);
    }

    public Line add(String text) {
        return add(Style.PLAIN, text);
    }

    public Line add(Style style, String text) {
        String safe = Text.defuse(text.replace('\n', ' ').replace('\t', ' '));
        return safe.isEmpty() ? this : add(new Line(List.of(new Span(style, safe))));
    }

    public Line add(Line other) {
        List<Span> joined = new ArrayList<>(spans);
        joined.addAll(other.spans);
        return new Line(joined);
    }

    public int width() {
        return spans.stream().mapToInt(span -> Text.width(span.text())).sum();
    }

    /** Cut to fit, with a mark where something is missing. */
    public Line cut(int columns) {
        if (width() <= columns) {
            return this;
        }
        String mark = columns > ELLIPSIS.length() ? ELLIPSIS : "";
        Line kept = EMPTY;
        for (Span span : spans) {
            String start = Text.take(span.text(), columns - mark.length() - kept.width());
            kept = kept.add(span.style(), start);
            if (start.length() < span.text().length()) {
                break;
            }
        }
        return kept.add(Style.DIM, mark);
    }

    /** Cut or padded to exactly this width. */
    public Line fit(int columns) {
        Line kept = cut(columns);
        return kept.add(" ".repeat(Math.max(0, columns - kept.width())));
    }

    String render(boolean colour) {
        StringBuilder text = new StringBuilder();
        spans.forEach(span -> text.append(colour ? span.style().paint(span.text()) : span.text()));
        return text.toString().stripTrailing();
    }

    @Override
    public String toString() {
        return render(false);
    }

    private record Span(Style style, String text) {}
}
