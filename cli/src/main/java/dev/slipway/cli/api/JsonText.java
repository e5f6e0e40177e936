package dev.slipway.cli.api;

import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/** Writes JSON in printable ASCII, which is the same value to a program and harmless on a terminal. */
final class JsonText {

    private JsonText() {}

    static String write(JsonFactory factory, @Nullable Object value, boolean indented) {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator =
                factory.createGenerator(indented ? new Indented() : ObjectWriteContext.empty(), text)) {
            write(generator, value);
        }
        return text.toString().replace("\u007F", "\\u007F");
    }

    private static void write(JsonGenerator generator, @Nullable Object value) {
        if (value instanceof Json json) {
            write(generator, json.unwrap());
        } else if (value instanceof Map<?, ?> map) {
            generator.writeStartObject();
            map.forEach((key, item) -> write(generator.writeName(String.valueOf(key)), item));
            generator.writeEndObject();
        } else if (value instanceof List<?> items) {
            generator.writeStartArray();
            items.forEach(item -> write(generator, item));
            generator.writeEndArray();
        } else if (value instanceof String text) {
            generator.writeString(text);
        } else {
            generator.writeRawValue(String.valueOf(value));
        }
    }

    private static final class Indented extends ObjectWriteContext.Base {

        private static final Separators SEPARATORS = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");

        @Override
        public PrettyPrinter getPrettyPrinter() {
            return new DefaultPrettyPrinter(SEPARATORS).withArrayIndenter(new DefaultIndenter());
        }
    }
}
