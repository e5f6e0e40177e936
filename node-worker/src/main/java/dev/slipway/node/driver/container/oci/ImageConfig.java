package dev.slipway.node.driver.container.oci;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What an image says about running it, as far as the worker needs to know. */
public record ImageConfig(List<String> entrypoint, List<String> cmd, String workingFolder) {

    public static ImageConfig read(Path file) throws StepFailure, IOException {
        JsonNode config = Documents.read(file, "an image's configuration").path("config");
        return new ImageConfig(
                words(config.path("Entrypoint")),
                words(config.path("Cmd")),
                config.path("WorkingDir").asString(""));
    }

    /** A command replaces the entrypoint and drops the image's arguments. Arguments replace only those. */
    public List<String> commandLine(List<String> command, List<String> args) throws StepFailure {
        List<String> line = new ArrayList<>(command.isEmpty() ? entrypoint : command);
        line.addAll(command.isEmpty() && args.isEmpty() ? cmd : args);
        if (line.isEmpty()) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "expected a command, since the image has no entrypoint, and found none");
        }
        return line;
    }

    /** A path in the container, of which a relative one starts at the image's working folder. */
    public String absolute(String path) {
        return (path.startsWith("/") ? path : "/" + workingFolder + "/" + path).replaceAll("/+", "/");
    }

    private static List<String> words(JsonNode list) {
        List<String> words = list.valueStream().map(word -> word.asString("")).toList();
        // This is how a Dockerfile clears what it inherits.
        return words.equals(List.of("")) ? List.of() : words;
    }
}
