package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A terminal's size in characters. */
public record Size(int columns, int rows) {

    private static final Size USUAL = new Size(80, 24);
    private static final Pattern STTY_SIZE = Pattern.compile("(\\d{1,5}) (\\d{1,5})\\s*");

    /**
     * The size of the terminal on standard output, or nothing if that is not one. The JDK can tell neither, so this
     * runs {@code stty} with our standard output as its input.
     */
    static Optional<Size> ofStandardOutput() {
        try {
            Process stty = new ProcessBuilder("/bin/sh", "-c", "test -t 1 && exec stty size <&1 >&2")
                    .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (InputStream answer = stty.getErrorStream()) {
                Matcher size = STTY_SIZE.matcher(new String(answer.readAllBytes(), UTF_8));
                if (!size.matches()) {
                    return Optional.empty();
                }
                int rows = Integer.parseInt(size.group(1));
                int columns = Integer.parseInt(size.group(2));
                return Optional.of(rows == 0 || columns == 0 ? USUAL : new Size(columns, rows));
            }
        } catch (IOException noShell) {
            return Optional.empty();
        }
    }
}
