package dev.slipway.gateway.request;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.view.Census;
import dev.slipway.gateway.view.Nodes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Kafka deletes a request after a week, read or not. So none is accepted once the orchestrators have been away for long. */
@Component
final class OrchestratorAbsence {

    private static final Duration TOLERATED = Duration.ofDays(1);

    private final Census census;
    private final Nodes nodes;
    private final Clock clock;

    OrchestratorAbsence(Census census, Nodes nodes, Clock clock) {
        this.census = census;
        this.nodes = nodes;
        this.clock = clock;
    }

    /**
     * Throws a 503 if it has lasted too long. A request that Kafka has deleted stays unread for good, so a fresh word on any
     * node, which only an orchestrator gives, ends the refusal too.
     */
    void requireShort() {
        Instant now = clock.instant();
        if (nodes.all().stream().anyMatch(node -> node.getStaleAt().isAfter(now))) {
            return;
        }
        Optional<Instant> since =
                census.oldestUnreached().filter(oldest -> oldest.plus(TOLERATED).isBefore(now));
        if (since.isPresent()) {
            throw ApiException.unavailable(
                    ("No orchestrator has read the deployment that was accepted at %s, and Kafka deletes requests with age."
                                    + " Start an orchestrator. Nothing was changed.")
                            .formatted(since.get().truncatedTo(ChronoUnit.SECONDS)));
        }
    }
}
