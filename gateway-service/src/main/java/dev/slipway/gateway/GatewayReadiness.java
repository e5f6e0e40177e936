package dev.slipway.gateway;

import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.ViewCopy;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/**
 * Ready once this gateway has caught up and can publish. It stays ready while Kafka is away, because every gateway would
 * otherwise leave the load balancer at once, though each can still answer reads.
 */
@Component("gateway")
final class GatewayReadiness implements HealthIndicator {

    private final ViewCopy views;
    private final Publisher publisher;

    GatewayReadiness(ViewCopy views, Publisher publisher) {
        this.views = views;
        this.publisher = publisher;
    }

    @Override
    public Health health() {
        boolean ready = publisher.isBound() && views.hasCaughtUp() && views.catchUp() != Freshness.BEHIND;
        return (ready ? Health.up() : Health.outOfService()).build();
    }
}
