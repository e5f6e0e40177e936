package dev.slipway.cli.api;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/**
 * An immutable JSON value. What is absent reads as empty, so an older client can read a newer gateway. It sits on
 * Jackson's streaming parser because starting an object mapper would double the time of a short command.
 */
public final class Json {

    private static final JsonFactory FACTORY =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final @Nullable Object value;

    private Json(@Nullable Object value) {
        this.value = value;
    }

    public static Json object() {
        return new Json(Map.of());
    }

    /** @param value made of maps, lists, text, numbers and booleans */
    public static Json of(@Nullable Object value) {
        return new Json(value);
    }

    public static Optional<Json> tryParse(byte[] text) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text)) {
            return parser.nextToken() == null ? Optional.empty() : Optional.of(new Json(read(parser)));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    public Json get(String key) {
        return new Json(value instanceof Map<?, ?> map ? map.get(key) : null);
    }

    public boolean has(String key) {
        return get(key).value != null;
    }

    public String text() {
        return value == null ? "" : value.toString();
    }

    public String text(String key) {
        return get(key).text();
    }

    public long number(String key) {
        return get(key).value instanceof Number number ? number.longValue() : 0;
    }

    public double decimal(String key) {
        return get(key).value instanceof Number number ? number.doubleValue() : 0;
    }

    public boolean flag(String key) {
        return get(key).value instanceof Boolean flag && flag;
    }

    public Optional<Instant> time(String key) {
        try {
            return has(key) ? Optional.of(Instant.parse(text(key))) : Optional.empty();
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    public List<Json> list(String key) {
        return get(key).value instanceof List<?> items
                ? items.stream().map(Json::new).toList()
                : List.of();
    }

    public List<String> texts(String key) {
        return list(key).stream().map(Json::text).toList();
    }

    public Map<String, Json> map(String key) {
        Map<String, Json> entries = new TreeMap<>();
        if (get(key).value instanceof Map<?, ?> map) {
            map.forEach((name, item) -> entries.put(String.valueOf(name), new Json(item)));
        }
        return entries;
    }

    /** A copy with one more field, or this if {@code item} is null. */
    public Json with(String key, @Nullable Object item) {
        if (item == null) {
            return this;
        }
        Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> map) {
            copy.putAll(map);
        }
        copy.put(key, item);
        return new Json(copy);
    }

    /** As maps, lists, text, numbers and booleans. */
    public @Nullable Object unwrap() {
        return value;
    }

    public String toCompactText() {
        return JsonText.write(FACTORY, value, false);
    }

    public String toIndentedText() {
        return JsonText.write(FACTORY, value, true);
    }

    private static @Nullable Object read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> map = new LinkedHashMap<>();
                for (String key = parser.nextName(); key != null; key = parser.nextName()) {
                    parser.nextToken();
                    map.put(key, read(parser));
                }
                yield map;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(parser));
                }
                yield items;
            }
            case VALUE_NUMBER_INT -> parser.getNumberValue();
            case VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NULL -> null;
            default -> parser.getString();
        };
    }
}
