package dev.slipway.gateway.http;

import dev.slipway.model.Fault;
import dev.slipway.model.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The fields of a small JSON body. It gathers every fault, and a getter gives a placeholder for a field that has one. */
public final class JsonFields {
    private static final Pattern ENVIRONMENTS = Pattern.compile("[a-z0-9*-]{1,63}");

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final JsonNode object;
    private final List<Fault> faults = new ArrayList<>();

    public JsonFields(byte[] body, List<String> names) {
        String expected = "Expected a JSON object with " + String.join(", ", names) + ".";
        try {
            object = JSON.readTree(body);
        } catch (JacksonException e) {
            Integer line = e.getLocation() == null ? null : e.getLocation().getLineNr();
            throw new ApiException(
                    HttpStatus.BAD_REQUEST, expected, List.of(new Fault("", line, e.getOriginalMessage())));
        }
        if (!object.isObject()) {
            throw new ApiException(HttpStatus.BAD_REQUEST, expected);
        }
        for (String name : object.propertyNames()) {
            if (!names.contains(name)) {
                String hint = Suggestions.nearest(name, names)
                        .map(nearest -> "; did you mean '" + nearest + "'?")
                        .orElse("");
                fault(name, "unknown key '" + name + "'" + hint);
            }
        }
    }

    public long wholeNumber(String name) {
        String text = object.path(name).isValueNode() ? object.path(name).asString() : "";
        if (!text.matches("[0-9]{1,18}")) {
            fault(name, "expected a whole number");
            return 0;
        }
        return Long.parseLong(text);
    }

    public String text(String name, Pattern form, String expected) {
        return text(object.path(name), name, form, expected);
    }

    public Optional<String> optionalText(String name, Pattern form, String expected) {
        return object.hasNonNull(name) ? Optional.of(text(name, form, expected)) : Optional.empty();
    }

    public List<String> texts(String name, Pattern form, String expected) {
        JsonNode list = object.path(name);
        if (!list.isArray() || list.isEmpty()) {
            fault(name, "expected a list with at least " + expected);
            return List.of();
        }
        return IntStream.range(0, list.size())
                .mapToObj(index -> text(list.path(index), name + "[" + index + "]", form, expected))
                .toList();
    }

    /** The list of names and patterns in {@code environments}. */
    public List<String> environments() {
        return texts("environments", ENVIRONMENTS, "a name or a pattern such as shop-* or *");
    }

    public boolean has(String name) {
        return object.hasNonNull(name);
    }

    /** False if it is absent. */
    public boolean flag(String name) {
        if (has(name) && !object.path(name).isBoolean()) {
            fault(name, "expected true or false");
        }
        return object.path(name).asBoolean(false);
    }

    /** Empty if it is absent. Its keys have the same form as its values, and are not empty. */
    public Map<String, String> textsByName(String name, Pattern form, String expected) {
        Map<String, String> texts = new HashMap<>();
        if (has(name) && !object.path(name).isObject()) {
            fault(name, "expected an object");
        }
        for (Map.Entry<String, JsonNode> entry : object.path(name).properties()) {
            if (entry.getKey().isBlank() || !form.matcher(entry.getKey()).matches()) {
                fault(name, "expected each key to be " + expected);
            }
            texts.put(entry.getKey(), text(entry.getValue(), name + "." + entry.getKey(), form, expected));
        }
        return texts;
    }

    /** Throws if anything read so far had a fault. */
    public void check() {
        if (!faults.isEmpty()) {
            throw ApiException.invalid("body", faults);
        }
    }

    private String text(JsonNode value, String path, Pattern form, String expected) {
        if (!value.isString() || !form.matcher(value.asString()).matches()) {
            fault(path, "expected " + expected + " and found " + (value.isMissingNode() ? "nothing" : value));
            return "";
        }
        return value.asString();
    }

    public void fault(String path, String message) {
        faults.add(new Fault(path, null, message));
    }
}
