package dev.slipway.model;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A plan in block style, cut at its workloads. Each piece has the comments that stand above it.
 *
 * @param indent of the workloads' names
 * @param workloads by name, their lines without that indent
 */
record Outline(String head, int indent, Map<String, String> workloads, String tail) {

    /** Empty for one in JSON or in flow style, which has no lines to cut at. */
    static Optional<Outline> of(String text, Node root) {
        if (!(root instanceof Node.Mapping top)
                || !(Optional.ofNullable(top.entries().get("workloads"))
                                .map(Node.Entry::value)
                                .orElse(null)
                        instanceof Node.Mapping all)
                || all.entries().isEmpty()) {
            return Optional.empty();
        }
        List<String> lines = text.lines().toList();
        List<Map.Entry<String, Node.Entry>> entries = List.copyOf(all.entries().entrySet());
        int first = entries.get(0).getValue().line();
        int indent = indentOf(lines.get(first - 1));
        int end = top.entries().values().stream()
                .filter(later -> later.line() > first)
                .mapToInt(later -> startOf(later, lines, 0))
                .min()
                .orElse(lines.size());
        Map<String, String> pieces = new LinkedHashMap<>();
        for (int i = 0; i < entries.size(); i++) {
            String name = entries.get(i).getKey();
            Node.Entry entry = entries.get(i).getValue();
            int from = startOf(entry, lines, indent);
            int to = i + 1 < entries.size() ? startOf(entries.get(i + 1).getValue(), lines, indent) : end;
            if (from >= to || !lines.get(entry.line() - 1).matches(" +[\"']?" + Pattern.quote(name) + "[\"']? *:.*")) {
                return Optional.empty();
            }
            pieces.put(name, joined(lines.subList(from, to)).indent(-indent));
        }
        return Optional.of(new Outline(
                joined(lines.subList(0, startOf(entries.get(0).getValue(), lines, indent))),
                indent,
                pieces,
                joined(lines.subList(end, lines.size()))));
    }

    /** With these workloads in place of its own. */
    String with(Collection<String> pieces) {
        return head + String.join("", pieces).indent(indent).replaceAll("(?m)^ {" + indent + "}$", "") + tail;
    }

    /** The index of its key's line, or of the first comment or empty line right above that. */
    private static int startOf(Node.Entry entry, List<String> lines, int indent) {
        int start = entry.line() - 1;
        while (start > 0 && lines.get(start - 1).matches(" *| {0," + indent + "}#.*")) {
            start--;
        }
        return start;
    }

    private static int indentOf(String line) {
        return line.length() - line.stripLeading().length();
    }

    private static String joined(List<String> lines) {
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }
}
