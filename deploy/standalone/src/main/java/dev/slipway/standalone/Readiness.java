package dev.slipway.standalone;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ApplicationContext;

/** What {@code up} adds to the readiness of its gateway, which alone has a port: its disk, and its orchestrator. */
final class Readiness implements HealthIndicator {

    static final String NAME = "up";

    private final Disk disk;
    private volatile @Nullable HealthIndicator orchestrator;

    Readiness(Disk disk) {
        this.disk = disk;
    }

    /** The context has started. */
    void follow(ApplicationContext started) {
        orchestrator = started.getBean("streamsRunning", HealthIndicator.class);
    }

    @Override
    public Health health() {
        if (disk.isFull()) {
            return Health.down().withDetail("disk", "full").build();
        }
        HealthIndicator running = orchestrator;
        Health health = running == null ? null : running.health();
        return health == null ? Health.status(Status.OUT_OF_SERVICE).build() : health;
    }
}
