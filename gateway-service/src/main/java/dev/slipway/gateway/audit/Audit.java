package dev.slipway.gateway.audit;

import dev.slipway.gateway.publish.Publisher;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Notes the changes that a gateway makes itself; the orchestrator notes those that it makes. An entry is written before its
 * change, so there is no change without one.
 */
@Component
public final class Audit {
    private final Publisher publisher;
    private final Clock clock;

    Audit(Publisher publisher, Clock clock) {
        this.publisher = publisher;
        this.clock = clock;
    }

    public void note(String subject, String action, String target, @Nullable String detail) {
        publisher.publish(
                Topics.AUDIT, "", new AuditEntry(clock.instant(), subject, action, null, target, detail), target);
    }
}
