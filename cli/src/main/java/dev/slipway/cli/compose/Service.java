package dev.slipway.cli.compose;

import dev.slipway.cli.document.Label;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** One of Compose's services, and the workload that is being made of it. */
final class Service {

    final String name;
    final String workload;
    final Setting keys;

    /** In a plan's syntax. */
    final Map<String, Object> fields = new LinkedHashMap<>();

    /** Its variables, arguments and files, in which it may name the ports of others. */
    final List<String> texts = new ArrayList<>();

    /** With the values of their secrets. */
    final Map<String, String> variables = new LinkedHashMap<>();

    boolean job;

    Service(String name, Setting keys) {
        this.name = name;
        this.keys = keys;
        workload = Label.of(name);
        if (workload.isEmpty()) {
            throw keys.fault("expected a letter or a digit in the name");
        }
    }

    /** Whether it names a host in a URL, with a port, or as a whole variable. */
    boolean dials(String host) {
        Pattern address = Pattern.compile("(//|@)%1$s(?![\\w.-])|(?<![\\w.-])%1$s:\\d".formatted(Pattern.quote(host)));
        return variables.containsValue(host) || texts.stream().anyMatch(address.asPredicate());
    }

    /** Unless it is empty. */
    void put(String key, Object value) {
        if (!value.equals(Map.of()) && !(value instanceof Collection<?> items && items.isEmpty())) {
            fields.put(key, value);
        }
    }
}
