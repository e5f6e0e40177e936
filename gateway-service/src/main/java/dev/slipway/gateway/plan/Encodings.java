package dev.slipway.gateway.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/** Turns a body into text: UTF-8 or UTF-16, with or without a byte order mark. */
final class Encodings {

    private Encodings() {}

    static String decode(byte[] body) {
        Charset charset = detect(body);
        CharBuffer text = CharBuffer.allocate(body.length);
        CoderResult result = charset.newDecoder().decode(ByteBuffer.wrap(body), text, true);
        String decoded = text.flip().toString();
        if (result.isError()) {
            throw new UnreadablePlanException(
                    lineAt(decoded, decoded.length()),
                    charset.equals(UTF_8)
                            ? "the text is not UTF-8 or UTF-16; it may be in Windows-1252 (\"ANSI\"): save it as UTF-8"
                            : "the text starts as UTF-16 but is damaged: save it as UTF-8");
        }
        return decoded.startsWith("\uFEFF") ? decoded.substring(1) : decoded;
    }

    static int lineAt(String text, int index) {
        return (int) (text.substring(0, index) + ".").lines().count();
    }

    /** Without a mark, the zero half of a first character in ASCII gives UTF-16 away. */
    private static Charset detect(byte[] body) {
        if (body.length < 2) {
            return UTF_8;
        }
        if (body[0] == 0 || (body[0] == (byte) 0xFE && body[1] == (byte) 0xFF)) {
            return StandardCharsets.UTF_16BE;
        }
        if (body[1] == 0 || (body[0] == (byte) 0xFF && body[1] == (byte) 0xFE)) {
            return StandardCharsets.UTF_16LE;
        }
        return UTF_8;
    }
}
