package dev.slipway.gateway.log;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogLine;
import java.time.Instant;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/** Text for people, or a JSON object on each line for programs, which must be able to resume and to tell the end. */
enum LogFormat {
    TEXT,
    JSON;

    private record Line(
            String position, Instant time, String workload, int replica, String node, String origin, String text) {}

    static LogFormat named(String name) {
        return Stream.of(values())
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() ->
                        ApiException.badParameter("format", "expected 'text' or 'json' and found '" + name + "'"));
    }

    String mediaType() {
        return this == TEXT ? MediaType.TEXT_PLAIN_VALUE : MediaType.APPLICATION_NDJSON_VALUE;
    }

    String line(LogPosition position, LogBatch batch, LogLine line) {
        if (this == TEXT) {
            return LogText.line(batch, line);
        }
        var json = new Line(
                position.toString(),
                line.getTime(),
                batch.getWorkload(),
                batch.getReplica(),
                batch.getNode(),
                line.getOrigin().name(),
                LogText.printable(line.getText()));
        return JsonMapper.shared().writeValueAsString(json) + "\n";
    }

    /** Says that lines have been trimmed away before they could be sent. */
    String gap() {
        return this == TEXT ? "" : "{\"gap\":true}\n";
    }

    /** Tells a log that has ended from a gateway that has stopped. */
    String end() {
        return this == TEXT ? "" : "{\"end\":true}\n";
    }
}
