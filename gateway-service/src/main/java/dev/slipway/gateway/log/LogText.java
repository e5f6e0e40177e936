package dev.slipway.gateway.log;

import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogLine;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Lines as they are served. Output stays text: it cannot steer a terminal, nor pass for a line of another instance. */
final class LogText {

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    /** ECMA-48: control sequences, such as colours; strings, such as titles and links; and all other escapes. */
    private static final Pattern ESCAPES_AND_LINE_END = Pattern.compile(
            "\\e\\[[0-?]*+[ -/]*+[@-~]|\\e[\\]PX^_][^\\a\\e]*+(?:\\a|\\e\\\\)|\\e[ -/]*+[0-~]|[\\r\\n]++\\z");

    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}&&[^\\t]]");

    private LogText() {}

    static String line(LogBatch batch, LogLine line) {
        char mark = switch (line.getOrigin()) {
            case NODE -> '*';
            case GAP -> '!';
            case OUTPUT, UNKNOWN -> '|';
        };
        return TIME.format(line.getTime()) + " " + batch.getWorkload() + "/" + batch.getReplica() + " "
                + batch.getNode() + " " + mark + " " + printable(line.getText()) + "\n";
    }

    static String printable(String text) {
        return CONTROLS.matcher(ESCAPES_AND_LINE_END.matcher(text).replaceAll(""))
                .replaceAll(" ");
    }
}
