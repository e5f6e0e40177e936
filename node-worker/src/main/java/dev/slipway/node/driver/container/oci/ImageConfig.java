package dev.slipway.node.driver.container.oci;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.ImageCheck;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What an image says about running it, as far as the worker needs to know.
 *
 * @param volumes the folders in which it keeps data
 */
public record ImageConfig(
        List<String> entrypoint,
        List<String> cmd,
        String workingFolder,
        String user,
        List<String> volumes,
        List<String> ports,
        Optional<ImageCheck> check) {

    /** Docker's, for what a {@code HEALTHCHECK} leaves out. */
    private static final Duration CHECK_TIME = Duration.ofSeconds(30);

    private static final int CHECK_FAILURES = 3;

    public static ImageConfig read(Path file) throws StepFailure, IOException {
        JsonNode config = Documents.read(file, "an image's configuration").path("config");
        return new ImageConfig(
                words(config.path("Entrypoint")),
                words(config.path("Cmd")),
                config.path("WorkingDir").asString(""),
                config.path("User").asString(""),
                List.copyOf(config.path("Volumes").propertyNames()),
                List.copyOf(config.path("ExposedPorts").propertyNames()),
                checkIn(config));
    }

    /** With what the plan says in place of the image's own. */
    public ImageConfig under(Workload definition) {
        return new ImageConfig(
                entrypoint,
                cmd,
                requireNonNullElse(definition.getWorkingDir(), workingFolder),
                requireNonNullElse(definition.getUser(), user),
                volumes,
                ports,
                check);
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
        return (path.startsWith("/") ? path : "/" + workingFolder + "/" + path)
                .replaceAll("(/+\\.?(?=/|$))+", "")
                .replaceFirst("^$", "/");
    }

    public boolean runsAsRoot() {
        return user.matches("(|0|root)(:.*)?");
    }

    private static Optional<ImageCheck> checkIn(JsonNode config) {
        JsonNode check = config.path("Healthcheck");
        List<String> test = words(check.path("Test"));
        if (test.size() < 2 || !Set.of("CMD", "CMD-SHELL").contains(test.get(0))) {
            return Optional.empty();
        }
        List<String> command = new ArrayList<>(test.subList(1, test.size()));
        if (test.get(0).equals("CMD-SHELL")) {
            List<String> shell = words(config.path("Shell"));
            command.addAll(0, shell.isEmpty() ? List.of("/bin/sh", "-c") : shell);
        }
        int retries = check.path("Retries").asInt(0);
        return Optional.of(new ImageCheck(
                command,
                time(check.path("Timeout"), CHECK_TIME),
                time(check.path("Interval"), CHECK_TIME),
                retries > 0 ? retries : CHECK_FAILURES,
                time(check.path("StartPeriod"), Duration.ZERO)));
    }

    private static Duration time(JsonNode nanos, Duration usual) {
        return nanos.asLong(0) > 0 ? Duration.ofNanos(nanos.asLong(0)) : usual;
    }

    private static List<String> words(JsonNode list) {
        List<String> words = list.valueStream().map(word -> word.asString("")).toList();
        // This is how a Dockerfile clears what it inherits.
        return words.equals(List.of("")) ? List.of() : words;
    }
}
