package dev.slipway.trust.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** One message of a tunnel: a byte for its kind, and the rest. Texts are UTF-8, with a NUL between two. */
public record Frame(Kind kind, ByteBuffer payload) {

    /** A kind's byte is its place in this list. One of a later release is passed over. */
    public enum Kind {
        KEEP_ALIVE,
        /** The client's first frame is one of these three. This has the command's words. */
        EXEC,
        /** The terminal's type, its rows, its columns, and then the words. */
        EXEC_IN_TERMINAL,
        /** A port's name or number. */
        FORWARD,
        /** The node has done what was asked, and takes data. */
        STARTED,
        DATA,
        ERROR_OUTPUT,
        END_OF_DATA,
        /** Rows and columns. */
        RESIZE,
        /** The last frame, with the exit code. The client then closes. */
        EXIT,
        /** The last frame, with what has gone wrong. */
        FAULT
    }

    public static Frame of(Kind kind, String... texts) {
        return new Frame(kind, ByteBuffer.wrap(String.join("\0", texts).getBytes(UTF_8)));
    }

    public static Frame decode(byte[] message) {
        Kind[] kinds = Kind.values();
        int index = Byte.toUnsignedInt(message[0]);
        return new Frame(
                index < kinds.length ? kinds[index] : Kind.KEEP_ALIVE, ByteBuffer.wrap(message, 1, message.length - 1));
    }

    @SuppressWarnings("EnumOrdinal") // The order is the protocol.
    public byte[] encode() {
        return ByteBuffer.allocate(1 + payload.remaining())
                .put((byte) kind.ordinal())
                .put(payload.duplicate())
                .array();
    }

    public String text() {
        return UTF_8.decode(payload.duplicate()).toString();
    }

    public List<String> texts() {
        return List.of(text().split("\0", -1));
    }

    /** The words of either kind of EXEC. */
    public List<String> command() {
        return texts().stream().skip(kind == Kind.EXEC_IN_TERMINAL ? 3 : 0).toList();
    }

    public void writeTo(OutputStream out) throws IOException {
        byte[] bytes = new byte[payload.remaining()];
        payload.duplicate().get(bytes);
        out.write(bytes);
        out.flush();
    }
}
