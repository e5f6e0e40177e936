package dev.slipway.schemas.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.avro.SchemaFormatter;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds docs/asyncapi.yaml, and the schemas that it refers to, to the code. */
class AsyncApiTest {

    private static final Path DOCS = Path.of("../docs");
    private static final Path FRESH = Path.of("target/avro");
    private static final List<Topic<?>> PUBLIC = Topics.PUBLIC;

    private static JsonNode document;

    @BeforeAll
    static void readTheDocument() throws IOException {
        String yaml = Files.readString(DOCS.resolve("asyncapi.yaml"));
        document =
                JsonMapper.shared().valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml));
    }

    @Test
    void itHasThePublicTopicsAndNoOthers() {
        assertThat(document.required("channels").findValuesAsString("address"))
                .containsExactlyInAnyOrderElementsOf(
                        PUBLIC.stream().map(Topic::name).toList());
    }

    @ParameterizedTest
    @FieldSource("PUBLIC")
    void aChannelHasItsTopicsSettings(Topic<?> topic) {
        JsonNode kafka = channel(topic).requiredAt("/bindings/kafka");
        JsonNode settings = kafka.required("topicConfiguration");

        assertThat(kafka.required("partitions").asInt()).isEqualTo(topic.partitions());
        assertThat(settings.required("cleanup.policy").valueStream().map(JsonNode::asString))
                .containsExactly(topic.compacted() ? "compact" : "delete");
        assertThat(settings.required("max.message.bytes").asInt()).isEqualTo(Topics.MAX_BATCH_BYTES);
        assertThat(settings.optional("retention.ms")
                        .map(millis -> Duration.ofMillis(millis.asLong()))
                        .orElse(null))
                .isEqualTo(topic.retention());
    }

    @ParameterizedTest
    @FieldSource("PUBLIC")
    void aChannelsPayloadIsTheSchemaThatSlipwayWrites(Topic<?> topic) throws IOException {
        String file = topic.type().getSimpleName() + ".avsc";
        String schema = SchemaFormatter.format("json/pretty", AvroBytes.schemaOf(topic.type())) + "\n";
        Files.writeString(Files.createDirectories(FRESH).resolve(file), schema);

        assertThat(channel(topic).required("messages").valueStream())
                .map(message -> message.requiredAt("/payload/schema/$ref").asString())
                .containsExactly("./avro/" + file);
        assertThat(DOCS.resolve("avro").resolve(file))
                .as("after a change to a public record: cp schemas/target/avro/* docs/avro")
                .hasContent(schema);
    }

    private static JsonNode channel(Topic<?> topic) {
        return document.required("channels")
                .valueStream()
                .filter(channel -> channel.required("address").asString().equals(topic.name()))
                .findFirst()
                .orElseThrow();
    }
}
