package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node's proxy, as far as one environment is concerned: what it was told, and what it last said.
 *
 * @param beyondReach by workload, the nodes whose instances are left out since it cannot use their addresses
 * @param using the generations to which it may still be sending
 * @param unanswered how many times it has been asked in vain
 */
public record Proxy(
        String node,
        Routing routing,
        Map<String, List<String>> beyondReach,
        List<Long> using,
        @Nullable Report report,
        Instant contactAt,
        int unanswered) {
    public static Proxy untold(String node) {
        return new Proxy(node, new Routing(0, List.of(), Map.of()), Map.of(), List.of(), null, Instant.EPOCH, 0);
    }

    /** Until it confirms these routes, it may be following any that it was given before. */
    public Proxy told(Routing next, Instant now) {
        return new Proxy(
                node,
                next,
                beyondReach,
                union(using.stream(), next.generations()),
                report,
                isConfirmed() ? now : contactAt,
                isConfirmed() ? 0 : unanswered);
    }

    /** Itself for a duplicate or a straggler. */
    public Proxy having(Report next, Instant now) {
        if (report != null && !next.sender().follows(report.sender())) {
            return this;
        }
        ProxyReport said = requireNonNull(next.proxy());
        boolean current = said.revision() == routing.revision();
        return new Proxy(
                node,
                routing,
                beyondReach,
                current ? union(routing.generations(), said.draining().stream().filter(using::contains)) : using,
                next,
                current ? now : contactAt,
                current ? 0 : unanswered);
    }

    public Proxy asked(Instant now, int unanswered) {
        return new Proxy(node, routing, beyondReach, using, report, now, unanswered);
    }

    public Proxy withBeyondReach(Map<String, List<String>> beyondReach) {
        return new Proxy(node, routing, beyondReach, using, report, contactAt, unanswered);
    }

    public boolean isConfirmed() {
        return said().filter(said -> said.revision() == routing.revision()).isPresent();
    }

    public Optional<ProxyReport> said() {
        return Optional.ofNullable(report).map(Report::proxy);
    }

    /** Perhaps of earlier routes. */
    public Optional<ProxyReport.Route> saidOf(Routing.Route route) {
        return said().stream()
                .flatMap(said -> said.routes().stream())
                .filter(said ->
                        said.workload().equals(route.workload()) && said.port().equals(route.port()))
                .findFirst();
    }

    private static List<Long> union(Stream<Long> some, Stream<Long> others) {
        return Stream.concat(some, others).distinct().sorted().toList();
    }
}
