package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.store.StoredNames;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The index from a node to the environments that care about it. */
final class Watchers {

    /** No node can have this name. */
    private static final String ANY_NODE = "*";

    private Watchers() {}

    static List<String> of(Ledger ledger, String node) {
        return Stream.of(node, ANY_NODE)
                .flatMap(watched -> ledger.readAll(Tables.WATCHERS.key(watched)).stream())
                .map(StoredName::getName)
                .distinct()
                .toList();
    }

    static void update(Environment environment, Set<String> nodes, boolean wholeFleet) {
        Ledger ledger = environment.ledger();
        String name = environment.name();
        Set<String> after = wholeFleet ? Set.of(ANY_NODE) : nodes;
        Set<String> before = new TreeSet<>(
                ledger.read(Tables.WATCHED.key(name)).map(StoredNames::getNames).orElse(List.of()));
        if (after.equals(before)) {
            return;
        }
        before.stream()
                .filter(node -> !after.contains(node))
                .forEach(node -> ledger.delete(Tables.WATCHERS.key(node, name)));
        after.stream()
                .filter(node -> !before.contains(node))
                .forEach(node -> ledger.put(Tables.WATCHERS.key(node, name), new StoredName(name)));
        ledger.put(Tables.WATCHED.key(name), new StoredNames(List.copyOf(after)));
    }
}
