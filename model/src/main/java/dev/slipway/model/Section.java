package dev.slipway.model;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A mapping with a fixed set of keys. Making one notes a fault for each key that does not belong. */
final class Section {

    /** What other tools call the same thing. */
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("services", "workloads"),
            Map.entry("environment", "env"),
            Map.entry("env", "environment"),
            Map.entry("cmd", "command"),
            Map.entry("entrypoint", "command"),
            Map.entry("arguments", "args"),
            Map.entry("healthcheck", "health"),
            Map.entry("count", "replicas"),
            Map.entry("instances", "replicas"),
            Map.entry("nodeselector", "nodeLabels"),
            Map.entry("labels", "nodeLabels"),
            Map.entry("image", "artifact"),
            Map.entry("checksum", "sha256"),
            Map.entry("digest", "sha256"),
            Map.entry("mem", "memory"));

    private final Field whole;
    private final Map<String, Field> fields;
    private final Set<String> misspelt = new HashSet<>();

    Section(Field whole, Map<String, Field> fields, List<String> keys) {
        this.whole = whole;
        this.fields = fields;
        fields.forEach((key, field) -> {
            if (!keys.contains(key) && !whole.findings().isFull()) {
                refuseUnknown(key, field, keys);
            }
        });
    }

    /** Empty too when the key has no value. */
    Optional<Field> get(String key) {
        return Optional.ofNullable(fields.get(key)).filter(field -> !field.isBlank());
    }

    /** A key that is not there reads as one without a value. */
    Field getOrBlank(String key) {
        return get(key).orElseGet(() -> new Field(
                Findings.child(whole.path(), key), new Node.Scalar(whole.node().line(), "", true), whole.findings()));
    }

    /** Whether the key is missing for a reason that has not been reported already. */
    boolean lacks(String key) {
        boolean readable = whole.node() instanceof Node.Mapping || whole.isBlank();
        return readable && get(key).isEmpty() && !misspelt.contains(key);
    }

    /** Notes a fault for each of these keys that is there. */
    void forbid(String reason, String... keys) {
        for (String key : keys) {
            get(key).ifPresent(field -> field.fault("'" + key + "' " + reason));
        }
    }

    /** For a key whose emptiness, as an unset variable in a script leaves it, must not pass for its absence. */
    void requireValue(String key, String message) {
        Optional.ofNullable(fields.get(key)).filter(Field::isBlank).ifPresent(field -> field.fault(message));
    }

    void fault(String message) {
        whole.fault(message);
    }

    private void refuseUnknown(String key, Field field, List<String> keys) {
        Optional<String> meant = Optional.ofNullable(SYNONYMS.get(key.toLowerCase(Locale.ROOT)))
                .filter(keys::contains)
                .or(() -> Suggestions.nearest(key, keys));
        meant.ifPresent(name -> {
            misspelt.add(name);
            whole.findings().doubt(Findings.child(whole.path(), name));
        });
        String hint = key.contains(":")
                ? "; a colon needs a plain space after it"
                : Suggestions.hint(meant.orElse(key), keys);
        field.fault("unknown key " + Excerpts.quoted(key) + hint);
    }
}
