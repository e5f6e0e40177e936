package dev.slipway.system;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.parser.OpenAPIV3Parser;
import java.io.ByteArrayOutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.openapitools.openapidiff.core.OpenApiCompare;
import org.openapitools.openapidiff.core.compare.OpenApiDiffOptions;
import org.openapitools.openapidiff.core.model.BackwardIncompatibleProp;
import org.openapitools.openapidiff.core.model.ChangedOpenApi;
import org.openapitools.openapidiff.core.output.ConsoleRender;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds what would break a client that was written against an earlier OpenAPI document. */
final class ApiChanges {

    /** Enums may grow, as on the topics. An operation's ID is a method's name in generated clients. */
    private static final OpenApiDiffOptions RULES = OpenApiDiffOptions.builder()
            .configProperty(BackwardIncompatibleProp.RESPONSE_ENUM_INCREASED.getPropertyName(), "false")
            .configProperty(BackwardIncompatibleProp.OPERATION_ID_CHANGED.getPropertyName(), "true")
            .build();

    private ApiChanges() {}

    static List<String> breaks(JsonNode released, JsonNode current) {
        List<String> breaks = lostFields(released, current);
        ChangedOpenApi changes = OpenApiCompare.fromSpecifications(parse(released), parse(current), RULES);
        if (changes.isIncompatible()) {
            var report = new ByteArrayOutputStream();
            new ConsoleRender().render(changes, new OutputStreamWriter(report, StandardCharsets.UTF_8));
            breaks.add(report.toString(StandardCharsets.UTF_8));
        }
        return breaks;
    }

    /** The library lets a field go unless it is `required`, but Slipway always sends every field. */
    private static List<String> lostFields(JsonNode released, JsonNode current) {
        List<String> lost = new ArrayList<>();
        released.at("/components/schemas").forEachEntry((name, schema) -> {
            JsonNode fields = current.at("/components/schemas").path(name).path("properties");
            schema.path("properties").propertyNames().stream()
                    .filter(field -> !fields.has(field))
                    .forEach(field -> lost.add(name + "." + field + " is gone"));
        });
        return lost;
    }

    /** As OpenAPI 3.0, because in a 3.1 document the library sees neither types nor the items of arrays. */
    private static OpenAPI parse(JsonNode document) {
        ObjectNode older = ((ObjectNode) document.deepCopy()).put("openapi", "3.0.3");
        spellTypesTheOldWay(older);
        var result = new OpenAPIV3Parser().readContents(older.toString());
        return Objects.requireNonNull(result.getOpenAPI(), () -> "Not OpenAPI: " + result.getMessages());
    }

    private static void spellTypesTheOldWay(JsonNode node) {
        if (node instanceof ObjectNode schema && schema.path("type").isArray()) {
            for (JsonNode type : schema.remove("type")) {
                if (type.asString().equals("null")) {
                    schema.put("nullable", true);
                } else {
                    schema.set("type", type);
                }
            }
        }
        node.forEach(ApiChanges::spellTypesTheOldWay);
    }
}
