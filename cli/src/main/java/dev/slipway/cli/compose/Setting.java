package dev.slipway.cli.compose;

import dev.slipway.cli.api.CommandFailedException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A value at its path. It remembers which keys were asked for, so that none is dropped in silence. */
final class Setting {

    private final String path;
    private final Tree tree;
    private final Remarks remarks;
    private final Map<String, Setting> taken = new LinkedHashMap<>();
    private boolean settled;

    Setting(String path, Tree tree, Remarks remarks) {
        this.path = path;
        this.tree = tree;
        this.remarks = remarks;
    }

    /** Empty too for a key without a value, and if this is no mapping. */
    Optional<Setting> get(String key) {
        return tree instanceof Tree.Mapping mapping
                ? Optional.ofNullable(mapping.entries().get(key))
                        .map(value -> child(key, value))
                        .filter(child -> !child.isMissing())
                : Optional.empty();
    }

    Optional<Setting> get(String first, String second) {
        return get(first).flatMap(found -> found.get(second));
    }

    /** Whether it has this key, which does not count as asking for it. */
    boolean has(String key) {
        return tree instanceof Tree.Mapping mapping && mapping.entries().containsKey(key);
    }

    /** Of a mapping, or of a list of {@code NAME=VALUE}. */
    Map<String, Setting> entries(String key) {
        Map<String, Setting> entries = new LinkedHashMap<>();
        get(key).ifPresent(found -> {
            if (!(Merge.asMapping(found.tree) instanceof Tree.Mapping mapping)) {
                throw found.fault("expected a mapping or a list");
            }
            mapping.entries().forEach((name, value) -> entries.put(name, found.child(name, value)));
        });
        return entries;
    }

    /** A single value counts as a list of one. */
    List<Setting> items(String key) {
        return get(key).map(Setting::items).orElse(List.of());
    }

    List<Setting> items() {
        return tree instanceof Tree.Sequence list
                ? IntStream.range(0, list.items().size())
                        .mapToObj(index -> child("[" + index + "]", list.items().get(index)))
                        .toList()
                : List.of(this);
    }

    boolean isMissing() {
        return tree instanceof Tree.Missing || tree.place().tag().equals("!reset");
    }

    boolean isText() {
        return tree instanceof Tree.Scalar;
    }

    Text value() {
        if (tree instanceof Tree.Scalar scalar) {
            return scalar.text();
        }
        throw fault("expected a single value");
    }

    /** For where a plan takes no secret. */
    String text() {
        return reveal(value());
    }

    /** Says so if that puts a secret into the plan. */
    String reveal(Text text) {
        if (!text.secrets().isEmpty()) {
            remark("the value of " + String.join(" and ", text.secrets().keySet())
                    + " is written into the plan, since no secret can stand here");
        }
        return text.plain();
    }

    Optional<String> text(String key) {
        return get(key).map(Setting::text).map(String::strip).filter(text -> !text.isEmpty());
    }

    Optional<Boolean> flag(String key) {
        return get(key).map(flag -> switch (flag.text().strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "y" -> true;
            case "false", "no", "off", "n" -> false;
            default -> throw flag.fault("expected true or false");
        });
    }

    String oneOf(String... words) {
        return matching(Pattern.compile(String.join("|", words)), "one of " + String.join(", ", words))
                .group();
    }

    Matcher matching(Pattern pattern, String expected) {
        Matcher found = pattern.matcher(text().strip());
        if (!found.matches()) {
            throw fault("expected " + expected);
        }
        return found;
    }

    /** The file or folder that a path in this value names. */
    Path resolve(String written) {
        try {
            return tree.place()
                    .folder()
                    .resolve(written.replaceFirst(
                            "^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home"))))
                    .normalize();
        } catch (InvalidPathException e) {
            throw fault("expected a path");
        }
    }

    void remark(String message) {
        remarks.add(tree.place(), path + ": " + message);
    }

    /** Says why, in place of a word on each of its keys. */
    void leaveOut(String reason) {
        remark("left out: " + reason);
        settle();
    }

    /** Nothing more is to be said of it. */
    void settle() {
        settled = true;
    }

    CommandFailedException fault(String message) {
        return Remarks.fault(tree.place(), path + ": " + message);
    }

    /** Lists each key that nobody has asked for. */
    void listTheRest(Map<String, String> advice) {
        if (settled) {
            return;
        }
        if (tree instanceof Tree.Mapping mapping) {
            mapping.entries().forEach((key, value) -> {
                if (!taken.containsKey(key) && !key.startsWith("x-")) {
                    child(key, value).leaveOut(advice.getOrDefault(key, "it has no equivalent, or is misspelt"));
                }
            });
        }
        taken.values().forEach(child -> child.listTheRest(advice));
    }

    private Setting child(String key, Tree value) {
        return taken.computeIfAbsent(
                key,
                absent -> new Setting(
                        path.isEmpty() || key.startsWith("[") ? path + key : path + "." + key, value, remarks));
    }
}
