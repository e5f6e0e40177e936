package dev.slipway.system.faults.rig;

import dev.slipway.schemas.link.DownKind;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Takes apart what a gateway sends on a link without TLS. It reads nothing ahead. */
final class LinkReader {

    private static final int OPCODE = 0x0f;
    private static final int BINARY = 2;
    private static final int LENGTH_IN_TWO_BYTES = 126;
    private static final int LENGTH_IN_EIGHT_BYTES = 127;

    /** A WebSocket frame as it was sent. Its kind is UNKNOWN unless it begins a binary message. */
    @SuppressWarnings("ArrayRecordComponent")
    record Frame(DownKind kind, byte[] bytes) {}

    private final DataInputStream in;

    LinkReader(InputStream in) {
        this.in = new DataInputStream(in);
    }

    /** Of the HTTP answer, with the empty line that ends it. */
    String head() throws IOException {
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) in.readUnsignedByte());
        }
        return head.toString();
    }

    Frame next() throws IOException {
        var frame = new ByteArrayOutputStream();
        byte[] start = copy(2, frame);
        int length = switch (start[1]) {
            case LENGTH_IN_TWO_BYTES -> new BigInteger(1, copy(2, frame)).intValueExact();
            case LENGTH_IN_EIGHT_BYTES -> new BigInteger(1, copy(8, frame)).intValueExact();
            default -> start[1];
        };
        byte[] payload = copy(length, frame);
        // The kind is the record's first field, and Avro writes a small number as twice its value.
        DownKind kind = (start[0] & OPCODE) == BINARY ? DownKind.values()[payload[0] / 2] : DownKind.UNKNOWN;
        return new Frame(kind, frame.toByteArray());
    }

    /** The frames of the assignments up to SET_ENDS. Those between them are dropped. */
    List<byte[]> restOfSet() throws IOException {
        List<byte[]> assignments = new ArrayList<>();
        for (Frame frame = next(); frame.kind() != DownKind.SET_ENDS; frame = next()) {
            if (frame.kind() == DownKind.ASSIGNMENT) {
                assignments.add(frame.bytes());
            }
        }
        return assignments;
    }

    private byte[] copy(int count, ByteArrayOutputStream to) throws IOException {
        byte[] bytes = new byte[count];
        in.readFully(bytes);
        to.writeBytes(bytes);
        return bytes;
    }
}
