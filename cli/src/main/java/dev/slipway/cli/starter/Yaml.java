package dev.slipway.cli.starter;

import dev.slipway.cli.api.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lines of a plan with their comments, which a YAML library would not lay out. */
final class Yaml {

    private static final Pattern PLAIN =
            Pattern.compile("(?!(?i:null|true|false)$)(\\.|(-{1,2}|\\.{0,2}/?)[A-Za-z][\\w./=-]*)");

    private final StringBuilder text = new StringBuilder("workloads:\n");

    static String scalar(String value) {
        return PLAIN.matcher(value).matches() ? value : Json.of(value).toCompactText();
    }

    static String list(List<String> values) {
        return values.stream().map(Yaml::scalar).collect(Collectors.joining(", ", "[", "]"));
    }

    static String comment(String value) {
        return value.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    }

    Yaml workload(String name) {
        text.append("  ").append(scalar(name)).append(":\n");
        return this;
    }

    /** A line of the workload that was begun last. */
    Yaml line(String line) {
        text.append("    ").append(line).append('\n');
        return this;
    }

    Yaml line(String line, String why) {
        return line(line + " # " + comment(why));
    }

    Yaml env(Map<String, String> variables) {
        if (!variables.isEmpty()) {
            line("env:");
            new TreeMap<>(variables).forEach((name, value) -> line("  " + name + ": " + scalar(value)));
        }
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
