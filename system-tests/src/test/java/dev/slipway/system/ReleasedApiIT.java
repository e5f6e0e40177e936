package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.SystemTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The API that is served today, against that of every release. */
@SystemTest
class ReleasedApiIT {

    private static final Path RELEASED = Path.of("../released");
    private static final String DEPLOY = "/paths/~1v1~1environments~1{environment}~1deployments/post";
    private static final String SCHEMAS = "/components/schemas";

    private static ObjectNode current;

    @BeforeAll
    static void readTheDocument(Platform platform) throws IOException {
        current = (ObjectNode) platform.api().read("/v1/openapi.json");
        current.remove("servers");
        String version = System.getProperty("slipway.record");
        if (version != null) {
            Path folder = Files.createDirectories(RELEASED.resolve(version));
            Files.writeString(folder.resolve("openapi.json"), current.toPrettyString() + "\n");
        }
    }

    @Test
    void clientsOfEveryReleaseStillWork() throws IOException {
        try (Stream<Path> entries = Files.list(RELEASED)) {
            assertThat(entries.filter(Files::isDirectory)).isNotEmpty().allSatisfy(release -> {
                var released = JsonMapper.shared().readTree(release.resolve("openapi.json"));
                assertThat(ApiChanges.breaks(released, current))
                        .as("what breaks %s; see docs/compatibility.md", release.getFileName())
                        .isEmpty();
            });
        }
    }

    @ParameterizedTest
    @MethodSource
    void aPlantedBreakIsCaught(Consumer<ObjectNode> change) {
        assertThat(ApiChanges.breaks(current, changed(change))).isNotEmpty();
    }

    static Stream<Named<Consumer<ObjectNode>>> aPlantedBreakIsCaught() {
        return Stream.of(
                named("a route is gone", api -> at(api, "/paths").remove("/v1/nodes")),
                named("an operation has another ID", api -> at(api, DEPLOY).put("operationId", "ship")),
                named("a status is gone", api -> at(api, DEPLOY + "/responses").remove("202")),
                named(
                        "a media type is refused",
                        api -> at(api, DEPLOY + "/requestBody/content").remove("application/yaml")),
                named(
                        "a parameter has another name",
                        api -> parameter(api, "dryRun").put("name", "preview")),
                named(
                        "a parameter is now required",
                        api -> parameter(api, "message").put("required", true)),
                named(
                        "a nullable parameter has another type",
                        api -> at(parameter(api, "message"), "/schema")
                                .putArray("type")
                                .add("boolean")
                                .add("null")),
                named("a new parameter is required", api -> addParameter(api).put("required", true)),
                named("a request needs a new field", api -> {
                    addField(api, "Grant");
                    at(api, SCHEMAS + "/Grant").withArray("required").add("colour");
                }),
                named(
                        "an answer lacks a field",
                        api -> fields(api, "Deployment").remove("percent")),
                named(
                        "a field has another type",
                        api -> at(fields(api, "Deployment"), "/actor").put("type", "boolean")),
                named(
                        "a field inside a list has another type",
                        api -> at(fields(api, "Instance"), "/workload").put("type", "boolean")));
    }

    @Test
    void additionsPass() {
        ObjectNode grown = changed(api -> {
            ObjectNode route = at(api, "/paths/~1v1~1nodes").deepCopy();
            at(route, "/get").put("operationId", "listRacks");
            at(api, "/paths").set("/v1/racks", route);
            addParameter(api);
            addField(api, "Grant");
            addField(api, "Instance");
            at(fields(api, "Instance"), "/stage").withArray("enum").add("WARMING_UP");
            at(api, DEPLOY).put("summary", "In other words");
        });

        assertThat(ApiChanges.breaks(current, grown)).isEmpty();
    }

    private static ObjectNode changed(Consumer<ObjectNode> change) {
        ObjectNode copy = current.deepCopy();
        change.accept(copy);
        return copy;
    }

    private static ObjectNode parameter(ObjectNode api, String name) {
        return (ObjectNode) api.requiredAt(DEPLOY + "/parameters")
                .valueStream()
                .filter(parameter -> parameter.path("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static ObjectNode addParameter(ObjectNode api) {
        ObjectNode parameter = at(api, DEPLOY).withArray("parameters").addObject();
        parameter.put("in", "query").put("name", "colour").putObject("schema").put("type", "string");
        return parameter;
    }

    private static void addField(ObjectNode api, String schema) {
        fields(api, schema).putObject("colour").put("type", "string");
    }

    private static ObjectNode fields(ObjectNode api, String schema) {
        return at(api, SCHEMAS + "/" + schema + "/properties");
    }

    private static ObjectNode at(ObjectNode node, String pointer) {
        return (ObjectNode) node.requiredAt(pointer);
    }
}
