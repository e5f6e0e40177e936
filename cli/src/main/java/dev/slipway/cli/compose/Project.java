package dev.slipway.cli.compose;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads Compose files into one tree, with what they {@code include} and what their services extend. */
record Project(Interpolation interpolation) {

    /** Files may name each other. */
    private static final int DEEPEST = 16;

    /** Each is laid over those before it. */
    Tree.Mapping read(List<Path> files) {
        return read(files, 0);
    }

    private Tree.Mapping read(List<Path> files, int depth) {
        return files.stream()
                .map(file -> resolve(YamlFile.read(file, interpolation), depth))
                .reduce(Merge::of)
                .orElseThrow();
    }

    private Tree.Mapping resolve(Tree.Mapping file, int depth) {
        Map<String, Tree> top = new LinkedHashMap<>(file.entries());
        if (top.get("services") instanceof Tree.Mapping services) {
            Map<String, Tree> extended = new LinkedHashMap<>(services.entries());
            extended.replaceAll((name, service) -> extend(service, file, 0));
            top.put("services", new Tree.Mapping(services.place(), extended));
        }
        Tree includes = top.remove("include");
        var resolved = new Tree.Mapping(file.place(), top);
        for (Tree include : includes == null ? List.<Tree>of() : itemsOf(includes)) {
            Map<String, Tree> brought =
                    new LinkedHashMap<>(included(include, depth).entries());
            brought.remove("name");
            resolved = Merge.of(new Tree.Mapping(file.place(), brought), resolved);
        }
        return resolved;
    }

    /** It has the variables of the {@code .env} beside it too. */
    private Tree.Mapping included(Tree include, int depth) {
        Map<String, Tree> keys = include instanceof Tree.Mapping mapping ? mapping.entries() : Map.of("path", include);
        if (depth == DEEPEST
                || !keys.containsKey("path")
                || !Set.of("path", "env_file").containsAll(keys.keySet())) {
            throw Remarks.fault(
                    include.place(), "expected 'path' and perhaps 'env_file' to include, and no circle of files");
        }
        List<Path> files =
                itemsOf(keys.get("path")).stream().map(Project::fileNamedBy).toList();
        List<Path> variables = keys.containsKey("env_file")
                ? itemsOf(keys.get("env_file")).stream()
                        .map(Project::fileNamedBy)
                        .toList()
                : files.stream()
                        .limit(1)
                        .map(file -> file.resolveSibling(".env"))
                        .filter(Files::isRegularFile)
                        .toList();
        Map<String, Text> own = new HashMap<>();
        variables.forEach(file -> own.putAll(VariableFiles.read(file, false, interpolation)));
        return new Project(interpolation.fallingBackOn(own)).read(files, depth + 1);
    }

    private Tree extend(Tree service, Tree.Mapping file, int depth) {
        if (!(service instanceof Tree.Mapping own) || !own.entries().containsKey("extends")) {
            return service;
        }
        Map<String, Tree> rest = new LinkedHashMap<>(own.entries());
        Tree reference = requireNonNull(rest.remove("extends"));
        Map<String, Tree> keys =
                reference instanceof Tree.Mapping mapping ? mapping.entries() : Map.of("service", reference);
        Tree.Mapping from =
                keys.containsKey("file") ? YamlFile.read(fileNamedBy(keys.get("file")), interpolation) : file;
        if (depth < DEEPEST
                && keys.get("service") instanceof Tree.Scalar name
                && from.entries().get("services") instanceof Tree.Mapping services
                && services.entries().get(name.text().plain()) instanceof Tree.Mapping base) {
            return new Tree.Mapping(
                    own.place(),
                    Merge.of((Tree.Mapping) extend(base, from, depth + 1), new Tree.Mapping(own.place(), rest))
                            .entries());
        }
        throw Remarks.fault(
                reference.place(), "expected a service to extend, and found none of that name or a circle of them");
    }

    private static List<Tree> itemsOf(Tree tree) {
        return tree instanceof Tree.Sequence list && !list.items().isEmpty() ? list.items() : List.of(tree);
    }

    private static Path fileNamedBy(Tree tree) {
        if (tree instanceof Tree.Scalar name && name.text().plain().indexOf('\0') < 0) {
            return tree.place().file().resolveSibling(name.text().plain()).normalize();
        }
        throw Remarks.fault(tree.place(), "expected the name of a file");
    }
}
