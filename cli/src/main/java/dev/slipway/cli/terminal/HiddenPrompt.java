package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;

/** Asks for a line without echo. It runs {@code stty}, since the JDK has no console once the output is redirected. */
final class HiddenPrompt {

    /** Linux drops what is typed into one line beyond this. */
    private static final int LONGEST_LINE = 4095;

    private HiddenPrompt() {}

    /** Whether standard input is a terminal. */
    static boolean isPossible() throws IOException {
        return start("/bin/sh", "-c", "test -t 0").onExit().join().exitValue() == 0;
    }

    static byte[] ask(Terminal terminal, String prompt, InputStream keyboard) throws IOException {
        String settings = stty("-g");
        Thread onInterrupt = new Thread(() -> restoreAtExit(settings), "restore-echo");
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            stty("-echo");
            terminal.prompt(prompt);
            return readLine(keyboard);
        } finally {
            terminal.note("");
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
            stty(settings);
        }
    }

    private static byte[] readLine(InputStream keyboard) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = keyboard.read(); next >= 0 && next != '\n'; next = keyboard.read()) {
            line.write(next);
        }
        // The shell would run the further lines of a paste. Reading them ends after a tenth of a second of silence.
        stty("-icanon", "min", "0", "time", "1");
        if (!new String(keyboard.readAllBytes(), UTF_8).isBlank()) {
            throw new IOException("the prompt takes one line; for more, redirect a file or a pipe");
        }
        if (line.size() >= LONGEST_LINE) {
            throw new IOException("that is too long for the prompt; redirect a file or a pipe");
        }
        return line.toByteArray();
    }

    private static void restoreAtExit(String settings) {
        try {
            stty(settings);
        } catch (IOException expected) {
            // The terminal has been closed.
        }
    }

    private static String stty(String... arguments) throws IOException {
        Process stty =
                start(Stream.concat(Stream.of("stty"), Stream.of(arguments)).toArray(String[]::new));
        try (InputStream answer = stty.getInputStream()) {
            String output = new String(answer.readAllBytes(), UTF_8).strip();
            if (stty.onExit().join().exitValue() != 0) {
                throw new IOException("stty cannot set up the terminal; redirect a file or a pipe");
            }
            return output;
        }
    }

    private static Process start(String... command) throws IOException {
        return new ProcessBuilder(command)
                .redirectInput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
