package dev.slipway.orchestrator.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.orchestrator.plan.Port;
import dev.slipway.orchestrator.state.Digests;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a running instance is told anew whenever it changes.
 *
 * @param callers the hosts from which its exposed ports may be reached
 * @param healAtRestarts while its count of restarts is this and it fails its check, its node restarts it
 */
public record Briefing(
        List<Neighbour> neighbours,
        List<String> callers,
        @Nullable Poll poll,
        List<Call> calls,
        @Nullable Integer healAtRestarts) {

    public static final Briefing NONE = new Briefing(List.of(), List.of(), null, List.of(), null);

    /** Someone waits at a gateway for a tunnel to the instance. */
    public record Call(String ticket, Instant expiresAt) {}

    public record Neighbour(String workload, List<String> names, List<Route> routes) {}

    /** @param port as the container dials it */
    public record Route(int port, Port.Protocol protocol, List<String> addresses) {}

    public record Poll(
            String location,
            String ref,
            @Nullable String auth,
            @Nullable Long authVersion,
            Duration interval) {}

    public Briefing withCalls(List<Call> calls) {
        return new Briefing(neighbours, callers, poll, calls, healAtRestarts);
    }

    /** Null for nothing. If the text of records changes, all are briefed once more, which does no harm. */
    public @Nullable String digest() {
        return equals(NONE) ? null : Digests.of(toString().getBytes(UTF_8));
    }
}
