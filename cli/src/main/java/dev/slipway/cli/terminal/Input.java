package dev.slipway.cli.terminal;

import java.io.IOException;
import java.io.InputStream;

/** Standard input. */
public final class Input {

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

    public InputStream stream() {
        return in;
    }
}
