package dev.slipway.model;

import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/** Reads JSON, of which YAML parsers refuse some: tabs as indentation, long keys, a few escapes. */
final class JsonSyntax {

    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern START = Pattern.compile("\\s*+\\{\\s*+\"");

    private JsonSyntax() {}

    static boolean resembles(String text) {
        return START.matcher(text).lookingAt();
    }

    static Node read(String text, TreeBuilder tree) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), text)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                int line = parser.currentTokenLocation().getLineNr();
                switch (token) {
                    case START_OBJECT, START_ARRAY -> tree.begin(token == JsonToken.START_OBJECT, line, null);
                    case END_OBJECT, END_ARRAY -> tree.end();
                    case VALUE_NULL -> tree.scalar(new Node.Scalar(line, null, true), null);
                    default -> tree.scalar(new Node.Scalar(line, parser.getString(), false), null);
                }
            }
            return tree.root();
        } catch (JacksonException e) {
            // Jackson's own message quotes the text, which may be a secret.
            TokenStreamLocation at = e.getLocation();
            throw at == null
                    ? new UnreadablePlanException(null, "not valid JSON")
                    : new UnreadablePlanException(
                            at.getLineNr(),
                            "not valid JSON at column " + at.getColumnNr()
                                    + "; look for a missing or extra comma, quote or bracket");
        }
    }
}
