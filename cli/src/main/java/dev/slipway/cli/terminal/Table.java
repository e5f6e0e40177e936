package dev.slipway.cli.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows in aligned columns. A column that is empty in every row is left out. */
public final class Table {

    private static final int GAP = 2;
    private static final int NARROWEST_PROSE = 16;

    private final List<List<Line>> rows = new ArrayList<>();
    private final int firstBodyRow;
    private boolean endsInProse;

    public Table(String... headings) {
        firstBodyRow = headings.length == 0 ? 0 : 1;
        if (headings.length > 0) {
            rows.add(Stream.of(headings)
                    .map(heading -> Line.of(Style.DIM, heading))
                    .toList());
        }
    }

    /** Lets the last column be cut to the terminal's width. Other columns hold names, which are never cut. */
    public Table endingInProse() {
        endsInProse = true;
        return this;
    }

    /** Each cell is a {@link Line}, or anything else as plain text. */
    public Table row(Object... cells) {
        rows.add(Stream.of(cells)
                .map(cell -> cell instanceof Line line ? line : Line.of(cell.toString()))
                .toList());
        return this;
    }

    /** A row of a name and its value, unless the value is empty. */
    public Table fact(String name, Object value) {
        return value.toString().isEmpty() ? this : row(Line.of(Style.DIM, name), value);
    }

    public void print(Terminal terminal) {
        if (rows.size() == firstBodyRow) {
            return;
        }
        int[] widths = IntStream.range(0, rows.get(0).size()).map(this::widthOf).toArray();
        int columns = terminal.size().map(Size::columns).orElse(Integer.MAX_VALUE);
        for (List<Line> row : rows) {
            Line line = Line.EMPTY;
            int last = widths.length - 1;
            for (int i = 0; i < last; i++) {
                line = widths[i] == 0 ? line : line.add(row.get(i).fit(widths[i] + GAP));
            }
            int room = endsInProse ? Math.max(NARROWEST_PROSE, columns - line.width()) : Integer.MAX_VALUE;
            terminal.print(widths[last] == 0 ? line : line.add(row.get(last).cut(room)));
        }
    }

    private int widthOf(int column) {
        int body = rows.stream()
                .skip(firstBodyRow)
                .mapToInt(row -> row.get(column).width())
                .max()
                .orElse(0);
        return body == 0 ? 0 : Math.max(body, rows.get(0).get(column).width());
    }
}
