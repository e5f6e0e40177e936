package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Standard output and standard error. On a terminal, the last lines can be a live region that is drawn again and again,
 * and other output goes above it. Safe for many threads.
 */
public final class Terminal {

    private static final long MEASURE_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final String ERASE_BELOW = "\033[J";
    private static final String ERASE_LINE = "\033[2K";
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final PrintStream out;
    private final PrintStream err;
    private final Supplier<Optional<Size>> measure;
    private final boolean colourWanted;
    private final boolean unicode;
    private Optional<Size> size;
    private long measuredAt = System.nanoTime();
    private List<Line> live = List.of();
    private List<Line> farewell = List.of();
    private boolean interrupted;

    /** @param measure gives the size of the terminal, or nothing when the output is a file or a pipe */
    public Terminal(
            PrintStream out, PrintStream err, Map<String, String> environment, Supplier<Optional<Size>> measure) {
        this.out = out;
        this.err = err;
        this.measure = measure;
        this.size = "dumb".equals(environment.get("TERM")) ? Optional.empty() : measure.get();
        this.colourWanted =
                size.isPresent() && environment.getOrDefault("NO_COLOR", "").isEmpty();
        this.unicode = Stream.of("LC_ALL", "LC_CTYPE", "LANG")
                .map(name -> environment.getOrDefault(name, ""))
                .filter(locale -> !locale.isEmpty())
                .findFirst()
                .filter(locale ->
                        locale.toLowerCase(Locale.ROOT).replace("-", "").contains("utf8"))
                .isPresent();
    }

    public static Terminal system(Map<String, String> environment) {
        return new Terminal(System.out, System.err, environment, Size::ofStandardOutput);
    }

    /** One that prints everything as {@link #note} does. */
    public Terminal forNotes() {
        return new Terminal(err, err, Map.of(), Optional::empty);
    }

    /** Empty when the output is a file or a pipe. It follows the window within a second. */
    public synchronized Optional<Size> size() {
        if (size.isPresent() && System.nanoTime() - measuredAt > MEASURE_EVERY_NANOS) {
            size = measure.get().or(() -> size);
            measuredAt = System.nanoTime();
        }
        return size;
    }

    /** Whether a person is looking, rather than a file or a pipe. */
    public synchronized boolean isScreen() {
        return size.isPresent();
    }

    public boolean hasUnicode() {
        return unicode;
    }

    /** Whether nobody reads the output any more, as when it is piped into {@code head}. */
    public boolean isClosed() {
        return out.checkError();
    }

    /** For a command that the user has started beside an instance, whose bytes must pass unchanged. */
    public OutputStream rawOutput() {
        return out;
    }

    public OutputStream rawErrors() {
        return err;
    }

    public void print(Line line) {
        writeAboveLive(out, line.render(colourWanted));
    }

    public void print(String line) {
        print(Line.of(line));
    }

    /** Prints text whose lines, tabs and spaces matter, such as a document or a workload's output. */
    public void printVerbatim(String text) {
        writeAboveLive(out, text.lines().map(Text::defuse).collect(joining("\n")));
    }

    /** Prints a message under a heading. On a terminal its lines are broken between words. */
    public void printIndented(String text) {
        int columns = size().map(known -> Math.max(1, known.columns() - 3)).orElse(Integer.MAX_VALUE);
        text.lines()
                .flatMap(line -> Text.wrap(Text.defuse(line), columns).stream())
                .forEach(line -> printVerbatim("  " + line));
    }

    public static boolean printsUnchanged(String text) {
        return text.lines().allMatch(line -> Text.defuse(line).equals(line));
    }

    /** Tells the user something that is not the command's result. It has no colour, since it may go to a file. */
    public void note(String text) {
        writeAboveLive(err, text.lines().map(Text::defuse).collect(joining("\n")));
    }

    /** Leaves the cursor after the question. */
    synchronized void prompt(String question) {
        write(err, Text.defuse(question));
    }

    /** Replaces the live region. The caller keeps it within the terminal's size. */
    public synchronized void showLive(List<Line> lines) {
        if (interrupted) {
            return;
        }
        // With wrapping off, a line that is wider than we measured cannot push the region out of step.
        StringBuilder frame = new StringBuilder(live.isEmpty() ? "" : "\r\033[" + live.size() + "A").append(WRAP_OFF);
        lines.forEach(line ->
                frame.append(ERASE_LINE).append(line.render(colourWanted)).append('\n'));
        write(out, frame.append(WRAP_ON).append(ERASE_BELOW).toString());
        live = lines;
    }

    /** Leaves the live region on the screen as ordinary output. */
    public synchronized void keepLive() {
        live = List.of();
    }

    public synchronized void clearLive() {
        if (!live.isEmpty()) {
            showLive(List.of());
        }
    }

    /** Sets what to say if the user interrupts from now on. */
    public synchronized void setFarewell(List<Line> lines) {
        farewell = lines;
    }

    /** Says the farewell, if there is one. Nothing is printed after it. */
    public synchronized void interrupt() {
        if (!farewell.isEmpty()) {
            write(err, farewell.stream().map(Line::toString).collect(joining("\n", "\n", "\n")));
        }
        interrupted = true;
    }

    private synchronized void writeAboveLive(PrintStream stream, String text) {
        if (interrupted) {
            return;
        }
        List<Line> below = live;
        clearLive();
        write(stream, text + "\n");
        if (!below.isEmpty()) {
            showLive(below);
        }
    }

    /** Always UTF-8, so that a workload's output passes through whatever the locale. */
    private static void write(PrintStream stream, String text) {
        stream.writeBytes(text.getBytes(UTF_8));
        stream.flush();
    }
}
