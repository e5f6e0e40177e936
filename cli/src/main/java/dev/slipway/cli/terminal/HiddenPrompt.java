package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Asks for a line without echo. */
final class HiddenPrompt {

    /** Linux drops what is typed into one line beyond this. */
    private static final int LONGEST_LINE = 4095;

    private HiddenPrompt() {}

    static byte[] ask(Terminal terminal, String prompt, InputStream keyboard) throws IOException {
        try (var unused = new Stty("-echo")) {
            terminal.prompt(prompt);
            return readLine(keyboard);
        } finally {
            terminal.note("");
        }
    }

    private static byte[] readLine(InputStream keyboard) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = keyboard.read(); next >= 0 && next != '\n'; next = keyboard.read()) {
            line.write(next);
        }
        // The shell would run the further lines of a paste. Reading them ends after a tenth of a second of silence.
        Stty.run("-icanon", "min", "0", "time", "1");
        if (!new String(keyboard.readAllBytes(), UTF_8).isBlank()) {
            throw new IOException("the prompt takes one line; for more, redirect a file or a pipe");
        }
        if (line.size() >= LONGEST_LINE) {
            throw new IOException("that is too long for the prompt; redirect a file or a pipe");
        }
        return line.toByteArray();
    }
}
