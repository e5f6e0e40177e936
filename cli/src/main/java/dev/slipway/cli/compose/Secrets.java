package dev.slipway.cli.compose;

import dev.slipway.cli.document.SecretRules;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The secrets that the plan names. */
final class Secrets {

    private final Map<String, String> values = new TreeMap<>();
    private final Set<String> unknown = new TreeSet<>();

    /** Returns the text for the plan. Two files may give one variable different values, and then the later gets another name. */
    String keep(Text text, Service user) {
        String masked = text.masked();
        for (Map.Entry<String, String> secret : text.secrets().entrySet()) {
            String name =
                    values.getOrDefault(secret.getKey(), secret.getValue()).equals(secret.getValue())
                            ? secret.getKey()
                            : user.workload + "." + secret.getKey();
            if (!SecretRules.isName(name)
                    || SecretRules.body(secret.getValue()).length > SecretRules.MOST_BYTES
                    || !values.computeIfAbsent(name, absent -> secret.getValue())
                            .equals(secret.getValue())) {
                throw user.keys.fault(
                        "expected a secret of at most 64 KiB, with one value and a name of at most 128 characters, in "
                                + name);
            }
            masked = masked.replace("${secret:" + secret.getKey() + "}", "${secret:" + name + "}");
        }
        return masked;
    }

    /** For one whose value is not to be had here. */
    Text expect(String name) {
        Text secret = Text.secret(name, "");
        unknown.addAll(secret.secrets().keySet());
        return Text.of(secret.masked());
    }

    /** Whether one of those found so far is in a text. A short one would be by chance. */
    boolean areIn(String text) {
        return values.values().stream()
                .map(String::strip)
                .anyMatch(value -> value.length() >= 8 && text.contains(value));
    }

    Map<String, String> values() {
        return values;
    }

    Set<String> unknown() {
        return unknown;
    }
}
