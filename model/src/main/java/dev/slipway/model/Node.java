package dev.slipway.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A part of a YAML or JSON document. Scalars stay as they were typed; what they mean depends on where they are. */
sealed interface Node {

    int line();

    /** Whether it has no text at all: JSON's null, or the value of {@code b} in YAML's {@code {a: 1, b}}. */
    default boolean isMissing() {
        return this instanceof Scalar scalar && scalar.text() == null;
    }

    /** @param blank whether it stands for no value: nothing at all, or an unquoted {@code null} or {@code ~} */
    record Scalar(int line, @Nullable String text, boolean blank) implements Node {}

    record Sequence(int line, List<Node> items) implements Node {}

    record Mapping(int line, Map<String, Entry> entries) implements Node {}

    /** @param line the key's */
    record Entry(int line, Node value) {}
}
