package dev.slipway.cli.compose;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Lays one file over another, or a service over the one that it extends, by the Compose specification. */
final class Merge {

    /** These replace what was there, where other lists are added to it. */
    private static final Set<String> WHOLE = Set.of("command", "entrypoint", "test");

    /** Each may be a list or a mapping. */
    private static final Set<String> BY_NAME = Set.of("environment", "args", "labels", "depends_on", "networks");

    private Merge() {}

    /** Of several mounts at one path, {@link Storage} takes the last. */
    static Tree.Mapping of(Tree.Mapping base, Tree.Mapping over) {
        return mappings(base, over);
    }

    /** A list of {@code NAME=VALUE} or of names, as the mapping that it stands for. */
    static Tree asMapping(Tree tree) {
        if (!(tree instanceof Tree.Sequence list)) {
            return tree;
        }
        Map<String, Tree> entries = new LinkedHashMap<>();
        for (Tree item : list.items()) {
            if (!(item instanceof Tree.Scalar scalar)) {
                throw Remarks.fault(item.place(), "expected NAME or NAME=VALUE; put it in quotes if it holds ': '");
            }
            String[] parts = scalar.text().plain().split("=", 2);
            entries.put(
                    parts[0],
                    parts.length == 1
                            ? new Tree.Missing(item.place())
                            : new Tree.Scalar(item.place(), scalar.text().afterEquals()));
        }
        return new Tree.Mapping(list.place(), entries);
    }

    private static Tree.Mapping mappings(Tree.Mapping base, Tree.Mapping over) {
        Map<String, Tree> entries = new LinkedHashMap<>(base.entries());
        over.entries().forEach((key, value) -> {
            if (value.place().tag().equals("!reset")) {
                entries.remove(key);
            } else {
                entries.merge(key, value, (under, above) -> values(key, under, above));
            }
        });
        return new Tree.Mapping(base.place(), entries);
    }

    private static Tree values(String key, Tree base, Tree over) {
        Tree under = comparable(key, base);
        Tree above = comparable(key, over);
        if (over.place().tag().equals("!override")) {
            return over;
        } else if (under instanceof Tree.Mapping first && above instanceof Tree.Mapping second) {
            return mappings(first, second);
        } else if (under instanceof Tree.Sequence first
                && above instanceof Tree.Sequence second
                && !WHOLE.contains(key)) {
            return new Tree.Sequence(
                    first.place(),
                    Stream.concat(first.items().stream(), second.items().stream())
                            .toList());
        }
        return over instanceof Tree.Missing && !(base instanceof Tree.Scalar) ? base : over;
    }

    private static Tree comparable(String key, Tree tree) {
        if (tree instanceof Tree.Scalar && key.equals("build")) {
            return new Tree.Mapping(tree.place(), Map.of("context", tree));
        } else if (tree instanceof Tree.Scalar && key.equals("env_file")) {
            return new Tree.Sequence(tree.place(), List.of(tree));
        }
        return BY_NAME.contains(key) ? asMapping(tree) : tree;
    }
}
