package dev.slipway.cli.api;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The gateways that the user has logged in to, and the name of the one that commands use by default. */
public record Logins(
        SortedMap<String, Connection> byName, @Nullable String current) {

    static final Logins NONE = new Logins(Collections.emptySortedMap(), null);

    public Connection get(String name) {
        requireKnown(name);
        return requireNonNull(byName.get(name));
    }

    Optional<Connection> currentConnection() {
        return Optional.ofNullable(current).map(this::get);
    }

    public Logins with(String name, Connection connection) {
        SortedMap<String, Connection> more = new TreeMap<>(byName);
        more.put(name, connection);
        return new Logins(more, current);
    }

    public Logins switchedTo(String name) {
        requireKnown(name);
        return new Logins(byName, name);
    }

    /** No other login becomes current, so that no command goes to an installation that nobody chose. */
    public Logins without(String name) {
        requireKnown(name);
        SortedMap<String, Connection> fewer = new TreeMap<>(byName);
        fewer.remove(name);
        return new Logins(fewer, name.equals(current) ? null : current);
    }

    private void requireKnown(String name) {
        if (!byName.containsKey(name)) {
            throw new CommandFailedException("there is no login '" + name + "'; "
                    + (byName.isEmpty()
                            ? "add one with 'slipway login NAME URL'"
                            : "you have " + String.join(", ", byName.keySet())));
        }
    }
}
