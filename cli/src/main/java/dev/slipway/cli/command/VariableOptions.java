package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.Document;
import dev.slipway.cli.document.EnvFile;
import dev.slipway.cli.terminal.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The values for a plan's {@code ${var:NAME}}. */
final class VariableOptions {
    private static final int MOST_FILE_BYTES = 1 << 20;

    /** They travel in the request's first line, which has 16 KiB together with its headers. */
    private static final int MOST_QUERY_BYTES = 12 << 10;

    @Option(
            names = "--var",
            order = 5,
            paramLabel = "NAME=VALUE",
            description = "Fill in $${var:NAME}. May be repeated, and wins over a file.")
    private List<String> given = new ArrayList<>();

    @Option(
            names = "--var-file",
            order = 6,
            paramLabel = "FILE",
            description = "The same from lines of NAME=VALUE. A later file wins.")
    private List<Path> files = new ArrayList<>();

    /** Uploads what a document has for that environment, and gives the route that names the uploads and the variables. */
    Route prepare(Document document, String environment, Route route, Context context) {
        Map<String, String> values = values();
        Route told = route;
        for (Map.Entry<String, String> value : values.entrySet()) {
            told = told.with("var", value.getKey() + "=" + value.getValue());
        }
        if (told.query().length() - route.query().length() > MOST_QUERY_BYTES) {
            throw new CommandFailedException("the variables are over " + Units.bytes(MOST_QUERY_BYTES)
                    + " together; put long text into the plan's 'overrides'");
        }
        return context.uploader().uploadAll(document, document.uploads(environment, values), told);
    }

    Map<String, String> values() {
        Map<String, String> values = new TreeMap<>();
        files.forEach(file -> values.putAll(read(file)));
        for (String assignment : given) {
            String[] parts = assignment.split("=", 2);
            if (parts.length < 2) {
                throw new CommandFailedException("expected --var NAME=VALUE, and found no = in '" + assignment + "'");
            }
            values.put(parts[0].strip(), parts[1]);
        }
        return values;
    }

    private static Map<String, String> read(Path path) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MOST_FILE_BYTES + 1);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(path, e);
        }
        if (bytes.length > MOST_FILE_BYTES) {
            throw new CommandFailedException(
                    path + " is over " + Units.bytes(MOST_FILE_BYTES) + ", too large to hold variables");
        }
        EnvFile file = EnvFile.forVariables(bytes);
        if (!file.faults().isEmpty()) {
            throw new CommandFailedException(file.faults().stream()
                    .map(fault -> path + ":" + fault.line() + ": " + fault.message())
                    .collect(Collectors.joining("\n")));
        }
        return file.values();
    }
}
