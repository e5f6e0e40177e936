package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.state.UnitOfWork;
import dev.slipway.orchestrator.status.EnvironmentState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What the environments that 0.1.0 stored still need, though nobody asks for them. */
public final class Upgrade {

    private Upgrade() {}

    /** To fire at once: a deleted one has no timer for its pruning, and a pass gives VMs their upstreams. */
    public static List<Timer> missingTimers(Store store) {
        List<Timer> timers = new ArrayList<>();
        for (Header header : new UnitOfWork(store).all(Tables.HEADERS.key())) {
            if (header.release().outcome() == EnvironmentState.DELETED
                    && header.release().deletedAt() == null) {
                timers.add(new Timer(Instant.EPOCH, Timer.Kind.PRUNE, header.name(), ""));
            } else if (!header.schedule().upgraded() && header.schedule().size() > 0) {
                timers.add(new Timer(Instant.EPOCH, Timer.Kind.PASS, header.name(), ""));
            }
        }
        return timers;
    }
}
