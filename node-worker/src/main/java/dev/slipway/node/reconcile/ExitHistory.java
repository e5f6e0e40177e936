package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A generation's last exit, and how many have come without a stable period between. It goes by the time of day, so that
 * a worker's restart neither ends a crash loop nor prolongs it.
 */
record ExitHistory(NodeServices node, GenerationState state) {

    static boolean isCrashLooping(GenerationEntry entry) {
        return entry.getRecentExits() > 1;
    }

    /** The caller saves it together with what follows from it, so that no worker counts it again. */
    void add(Execution execution, Exit exit) {
        Instant at = execution.endedAt().orElseGet(node.clock()::instant);
        int earlier = isStableAt(at) ? 0 : state.entry().getRecentExits();
        state.change(entry ->
                entry.setLastExit(exit.at(at)).setRecentExits(earlier + 1).setUpSince(null));
    }

    /** Adds the exit of a service, and says what is wrong with that. */
    StepFailure addCrash(Execution service, Exit exit) {
        add(service, exit);
        return new StepFailure(ErrorCode.EXITED, "expected it to stay up and found that it " + exit.description());
    }

    /** How long a service that is up must stay so for its exits to be forgotten. Empty if there are none. */
    Optional<Duration> timeUntilStable() {
        return uptimeAt(node.clock().instant())
                .filter(uptime -> state.entry().getRecentExits() > 0)
                .map(uptime -> stablePeriod().minus(Durations.min(uptime, stablePeriod())));
    }

    /** For a service that is up. True if this ends a crash loop. */
    boolean forgetIfStable() {
        if (state.entry().getRecentExits() == 0 || !isStableAt(node.clock().instant())) {
            return false;
        }
        boolean looping = isCrashLooping(state.entry());
        state.saveIfPossible(entry -> entry.setRecentExits(0));
        return looping;
    }

    private boolean isStableAt(Instant time) {
        return uptimeAt(time)
                .filter(uptime -> uptime.compareTo(stablePeriod()) >= 0)
                .isPresent();
    }

    /** Without its sign, so that a clock which is set back by a day does not add that day to a crash loop. */
    private Optional<Duration> uptimeAt(Instant time) {
        return Optional.ofNullable(state.entry().getUpSince())
                .map(since -> Duration.between(since, time).abs());
    }

    private Duration stablePeriod() {
        return node.settings().restart().stablePeriod();
    }
}
