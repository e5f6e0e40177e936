package dev.slipway.cli.terminal;

import java.io.IOException;
import java.io.InputStream;

/** Standard input. */
public final class Input {

    private static final int LONGEST_ANSWER = 100;

    private final InputStream in;
    private final boolean mayBeKeyboard;

    private Input(InputStream in, boolean mayBeKeyboard) {
        this.in = in;
        this.mayBeKeyboard = mayBeKeyboard;
    }

    public static Input system() {
        return new Input(System.in, true);
    }

    public static Input piped(InputStream in) {
        return new Input(in, false);
    }

    /** Everything, to the end of the input. */
    public byte[] read(int mostBytes) throws IOException {
        byte[] bytes = in.readNBytes(mostBytes + 1);
        if (bytes.length > mostBytes) {
            throw new IOException("it is longer than " + Units.bytes(mostBytes));
        }
        return bytes;
    }

    /** At a terminal, one line that is asked for without echo, and otherwise all of the input. */
    public byte[] readSecret(Terminal terminal, String prompt, int mostBytes) throws IOException {
        return isKeyboard() ? HiddenPrompt.ask(terminal, prompt, in) : read(mostBytes);
    }

    public boolean isKeyboard() throws IOException {
        return mayBeKeyboard && Stty.isPossible();
    }

    /** Whether somebody would see a question, and could answer it. */
    public boolean canAsk() throws IOException {
        return mayBeKeyboard && Stty.hasPerson();
    }

    /** Only a typed y or yes agrees. The whole line is read, so that none of it is left for the shell. */
    public boolean agrees(Terminal terminal, String question) throws IOException {
        terminal.prompt(question + " [y/N] ");
        StringBuilder answer = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                terminal.note("");
                return false;
            } else if (answer.length() < LONGEST_ANSWER) {
                answer.append((char) next);
            }
        }
        return answer.toString().strip().matches("(?i)y|yes");
    }

    public InputStream stream() {
        return in;
    }
}
