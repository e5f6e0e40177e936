package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;

/** Sets up the terminal on standard input. The JDK cannot, and has no console once the output is redirected. */
public final class Stty implements AutoCloseable {
    private final String before;
    private final Thread onInterrupt = new Thread(this::restoreAtExit, "restore-terminal");

    /** The settings hold until this is closed or the program ends. */
    Stty(String... settings) throws IOException {
        before = run("-g");
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        run(settings);
    }

    /** Every key is passed on as it is pressed, Ctrl-C too. */
    public static Stty raw() throws IOException {
        return new Stty("raw", "-echo");
    }

    @Override
    public void close() throws IOException {
        Runtime.getRuntime().removeShutdownHook(onInterrupt);
        run(before);
    }

    /** Whether standard input is a terminal. */
    static boolean isPossible() throws IOException {
        return start("/bin/sh", "-c", "test -t 0").onExit().join().exitValue() == 0;
    }

    /** Whether standard error is a terminal too, so that a question would be seen. */
    static boolean hasPerson() throws IOException {
        return new ProcessBuilder("/bin/sh", "-c", "test -t 0 && test -t 2")
                        .inheritIO()
                        .start()
                        .onExit()
                        .join()
                        .exitValue()
                == 0;
    }

    static String run(String... arguments) throws IOException {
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

    private void restoreAtExit() {
        try {
            run(before);
        } catch (IOException expected) {
            // The terminal has been closed.
        }
    }

    private static Process start(String... command) throws IOException {
        return new ProcessBuilder(command)
                .redirectInput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
