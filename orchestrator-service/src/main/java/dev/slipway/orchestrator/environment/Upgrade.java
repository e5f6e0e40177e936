package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.store.TimerKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What the environments that 0.1.0 stored still need, though nobody asks for them. */
public final class Upgrade {

    private Upgrade() {}

    /** To fire at once: a deleted one has no timer for its pruning, and a pass gives VMs their upstreams. */
    public static List<StoredTimer> missingTimers(StoredState state) {
        List<StoredTimer> timers = new ArrayList<>();
        for (StoredEnvironment stored : new Ledger(state).readAll(Tables.ENVIRONMENTS.key())) {
            if (stored.getOutcome() == EnvironmentState.DELETED && stored.getDeletedAt() == null) {
                timers.add(new StoredTimer(Instant.EPOCH, TimerKind.PRUNE, stored.getName(), ""));
            } else if (!stored.getUpgraded() && stored.getSize() > 0) {
                timers.add(new StoredTimer(Instant.EPOCH, TimerKind.PASS, stored.getName(), ""));
            }
        }
        return timers;
    }
}
