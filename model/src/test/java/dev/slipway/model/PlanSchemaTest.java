package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PlanSchemaTest {

    private final JsonNode root = JsonMapper.shared().readTree(PlanSchema.text());
    private final Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(root);

    PlanSchemaTest() throws IOException {}

    @Test
    void itHasTheKeysThatTheParserTakesAndNoOthers() {
        Map<String, Set<String>> sections = new LinkedHashMap<>();
        collect(root.at("/$defs/workload"), "%s", sections);

        assertThat(sections.remove("%s")).containsExactlyInAnyOrderElementsOf(WorkloadReader.KEYS);
        assertThat(sections).hasSizeGreaterThan(10);
        sections.forEach(
                (place, keys) -> assertThat(keysTakenAt(place)).as(place).isEqualTo(keys));
    }

    @Test
    void everyExampleIsValid() throws IOException {
        List<Path> examples;
        try (Stream<Path> files = Files.walk(Path.of("../examples"))) {
            examples = files.filter(file -> file.toString().endsWith(".yaml")).toList();
        }
        int plans = 0;
        for (Path example : examples) {
            JsonNode plan = read(Files.readString(example));
            if (plan.has("workloads")) {
                assertThat(schema.validate(plan)).as(example.toString()).isEmpty();
                plans++;
            }
        }
        assertThat(plans).isGreaterThan(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"helth: {}", "type: lambda", "replicas: many", "stopTimeout: 30", "command: app"})
    void aSlipIsFound(String field) {
        assertThat(schema.validate(read("workloads: {web: {" + field + "}}"))).isNotEmpty();
    }

    @Test
    void aVariableMayStandForAnyValueAndAnOverrideMayRemoveOne() {
        assertThat(schema.validate(read("""
                        x-common: {anything: 1}
                        workloads: {web: {type: "${var:T}", replicas: "${var:N}", stopTimeout: "${var:S}"}}
                        overrides: {staging: {workloads: {web: {replicas: null, health: null, type: null}}}}
                        """))).isEmpty();
    }

    /** @param place a workload in flow style, with a gap for the section */
    private void collect(JsonNode part, String place, Map<String, Set<String>> sections) {
        if (part.has("$ref")) {
            collect(root.at(part.get("$ref").asString().substring(1)), place, sections);
        }
        part.path("anyOf").forEach(form -> collect(form, place, sections));
        if (part.has("properties")) {
            sections.put(place, Set.copyOf(part.get("properties").propertyNames()));
            part.get("properties")
                    .forEachEntry((key, inner) -> collect(inner, place.formatted("{" + key + ": %s}"), sections));
        } else if (part.has("items")) {
            collect(part.get("items"), place.formatted("[%s]"), sections);
        } else if (part.has("additionalProperties")) {
            collect(part.get("additionalProperties"), place.formatted("{name: %s}"), sections);
        }
    }

    /** The parser lists them when it meets a key that is like none. */
    private static Set<String> keysTakenAt(String place) {
        return Plans.parse("workloads: {web: " + place.formatted("{qqqqqqqqqqqqqqqq: 1}") + "}").faults().stream()
                .map(Fault::message)
                .filter(message -> message.startsWith("unknown key"))
                .flatMap(message ->
                        Stream.of(message.replaceFirst(".*expected one of ", "").split(", ")))
                .collect(Collectors.toSet());
    }

    private static JsonNode read(String yaml) {
        return JsonMapper.shared()
                .valueToTree(new Load(LoadSettings.builder()
                                .setSchema(new CoreSchema())
                                .build())
                        .loadFromString(yaml));
    }
}
