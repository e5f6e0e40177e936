package dev.slipway.system.harness;

import dev.slipway.embedded.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** A platform's topics as another service sees them: from Python, through Confluent's own client. */
public final class Downstream {

    /**
     * One committed record.
     *
     * @param value with its times in RFC 3339; a JSON null for a tombstone
     * @param bytes its key, value and headers before decoding, one character for each byte
     */
    public record Message(String topic, int partition, String key, JsonNode value, String bytes) {}

    private static final String PYTHON = Objects.requireNonNullElse(System.getenv("SLIPWAY_TEST_PYTHON"), "python3");

    private final Path folder = Program.newFolder("downstream");
    private final String kafka;
    private final String registry;
    private final Login reader;
    private final Login owner;

    public Downstream(Platform platform) {
        kafka = platform.connection().required("kafka").asString();
        registry = platform.connection().required("schemaRegistry").asString();
        reader = Api.JSON.treeToValue(platform.connection().required("reader"), Login.class);
        owner = platform.owner();
    }

    public static void requireClient() {
        Tools.require(
                hasClient(),
                "Needs Confluent's Python client with Avro, in python3 or in the Python that SLIPWAY_TEST_PYTHON names");
    }

    /** All that is on these topics, each partition in order. */
    public List<Message> read(List<String> topics) {
        return read(reader, topics);
    }

    public List<Message> readAsOwner(List<String> topics) {
        return read(owner, topics);
    }

    private List<Message> read(Login login, List<String> topics) {
        Path file = newFile(".json");
        List<String> command = new ArrayList<>(List.of("read", file.toString()));
        command.addAll(topics);
        run(login, command);
        return Api.JSON.readValue(file, new TypeReference<>() {});
    }

    public void writeTombstone(String topic, String key) {
        run(owner, List.of("tombstone", topic, key));
    }

    /** Returns once the broker has left one record with this key. Changes the broker's settings for good. */
    public void compact(String topic, String key) {
        run(owner, List.of("compact", topic, key));
    }

    public void awaitCaughtUp(String topic, String group) {
        run(reader, List.of("await-group", topic, group));
    }

    /** Starts the example consumer, always on the same database. */
    public Run startScoreboard(String group) {
        return python(
                reader,
                Program.example("scoreboard/scoreboard.py"),
                List.of("--kafka", kafka, "--registry", registry, "--group", group));
    }

    private void run(Login login, List<String> command) {
        List<String> arguments = new ArrayList<>(List.of(kafka, registry));
        arguments.addAll(command);
        Path script = Unchecked.get(
                () -> Path.of(Downstream.class.getResource("/topics.py").toURI()));
        python(login, script, arguments).awaitExit().succeeded();
    }

    private Run python(Login login, Path script, List<String> arguments) {
        Path output = newFile(".out");
        var builder = new ProcessBuilder(PYTHON, script.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.command().addAll(arguments);
        builder.environment().put("no_proxy", "*");
        builder.environment().put("READER_USERNAME", login.username());
        builder.environment().put("READER_PASSWORD", login.password());
        return new Run(Unchecked.get(builder::start), output);
    }

    private Path newFile(String suffix) {
        return Unchecked.get(() -> Files.createTempFile(folder, "", suffix));
    }

    private static boolean hasClient() {
        try {
            Process probe = new ProcessBuilder(PYTHON, "-c", "import confluent_kafka.schema_registry.avro")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return Unchecked.get(probe::waitFor) == 0;
        } catch (IOException noPython) {
            return false;
        }
    }
}
