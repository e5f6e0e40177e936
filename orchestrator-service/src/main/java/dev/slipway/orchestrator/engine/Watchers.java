package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.state.Name;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.UnitOfWork;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The index from a node to the environments that care about it. */
public final class Watchers {

    /** Node, environment. */
    public static final Table<Name> BY_NODE = new Table<>("watcher", Name.class);

    /** Environment: the nodes under which it stands there. */
    public static final Table<Watched> WATCHED = new Table<>("watched", Watched.class);

    /** No node can have this name. */
    static final String ANY_NODE = "*";

    public record Watched(List<String> names) {}

    private Watchers() {}

    static List<String> of(UnitOfWork work, String node) {
        return Stream.of(node, ANY_NODE)
                .flatMap(watched -> work.all(BY_NODE.key(watched)).stream())
                .map(Name::name)
                .distinct()
                .toList();
    }

    static void update(EnvironmentScope scope, Set<String> after) {
        UnitOfWork work = scope.work();
        String name = scope.name();
        Set<String> before =
                new TreeSet<>(work.get(WATCHED.key(name)).map(Watched::names).orElse(List.of()));
        if (!after.equals(before)) {
            before.stream().filter(node -> !after.contains(node)).forEach(node -> work.delete(BY_NODE.key(node, name)));
            after.stream()
                    .filter(node -> !before.contains(node))
                    .forEach(node -> work.put(BY_NODE.key(node, name), new Name(name)));
            work.put(WATCHED.key(name), new Watched(List.copyOf(after)));
        }
    }
}
