package dev.slipway.model;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Turns a body into text: UTF-8, unless a byte order mark says otherwise. */
final class Encodings {

    private Encodings() {}

    static String decode(byte[] body) {
        var text = new StringBuilder();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(body))) {
            // One at a time, so that a fault has its line.
            for (int next = reader.read(); next >= 0; next = reader.read()) {
                text.append((char) next);
            }
        } catch (IOException e) {
            refuseUnmarkedUtf16(text);
            throw new UnreadablePlanException(
                    lineAt(text.toString(), text.length()),
                    "the text is not UTF-8 or UTF-16; it may be in Windows-1252 (\"ANSI\"): save it as UTF-8");
        }
        refuseUnmarkedUtf16(text);
        return text.toString();
    }

    private static void refuseUnmarkedUtf16(StringBuilder text) {
        if (text.indexOf("\0") == 0 || text.indexOf("\0") == 1) {
            throw new UnreadablePlanException(1, "the text may be UTF-16 without a byte order mark: save it as UTF-8");
        }
    }

    static int lineAt(String text, int index) {
        return (int) (text.substring(0, index) + ".").lines().count();
    }
}
