package dev.slipway.node.proxy;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.Routing;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When this node heard that a generation has left its routes. Not thread-safe. */
final class Withdrawals {

    /** The most that a stop is put off for requests that the orchestrator has not waited for. */
    static final Duration LAST_REQUESTS = Duration.ofSeconds(10);

    private record Target(String environment, long generation) {}

    private final Map<Target, Long> heardAt = new HashMap<>();

    static boolean isRouted(GenerationId id, @Nullable Routing routing) {
        return generationsIn(routing).anyMatch(number -> number == id.number());
    }

    void note(String environment, @Nullable Routing before, @Nullable Routing after) {
        long now = System.nanoTime();
        heardAt.values().removeIf(since -> now - since > LAST_REQUESTS.toNanos());
        generationsIn(before).forEach(number -> heardAt.put(new Target(environment, number), now));
        generationsIn(after).forEach(number -> heardAt.remove(new Target(environment, number)));
    }

    /** By {@link System#nanoTime}. One that is longer ago than {@link #LAST_REQUESTS} may be forgotten. */
    Optional<Long> timeOf(GenerationId id) {
        return Optional.ofNullable(heardAt.get(new Target(id.environment(), id.number())));
    }

    private static Stream<Long> generationsIn(@Nullable Routing routing) {
        return Stream.ofNullable(routing)
                .flatMap(table -> table.getRoutes().stream())
                .flatMap(route -> route.getBackends().stream())
                .map(Backend::getGeneration);
    }
}
