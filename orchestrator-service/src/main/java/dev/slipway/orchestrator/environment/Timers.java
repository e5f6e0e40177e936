package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.state.Timer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An environment's timers. It has at most one for its next pass, and one for the next check of its timeouts. */
public record Timers(EnvironmentScope scope) {

    public void set(Instant due, Timer.Kind kind, String id) {
        var timer = new Timer(due, kind, scope.name(), id);
        scope.work().put(timer.key(), timer);
    }

    /** Makes sure that a pass runs no later than this. */
    public void passBy(Instant due) {
        Instant planned = scope.header().schedule().nextPassAt();
        if (planned == null || due.isBefore(planned)) {
            movePass(due);
        }
    }

    /** Null cancels it. */
    public void movePass(@Nullable Instant due) {
        move(Timer.Kind.PASS, scope.header().schedule().nextPassAt(), due);
        scope.updateSchedule(schedule -> schedule.withNextPassAt(due));
    }

    /** Makes sure that a check is due no later than this. */
    public void checkBy(Instant due) {
        Instant planned = scope.header().schedule().nextCheckAt();
        if (planned == null || due.isBefore(planned)) {
            moveCheck(due);
        }
    }

    /** Null cancels it. */
    public void moveCheck(@Nullable Instant due) {
        move(Timer.Kind.CHECK, scope.header().schedule().nextCheckAt(), due);
        scope.updateSchedule(schedule -> schedule.withNextCheckAt(due));
    }

    private void move(Timer.Kind kind, @Nullable Instant from, @Nullable Instant to) {
        if (from != null) {
            scope.work().delete(new Timer(from, kind, scope.name(), "").key());
        }
        if (to != null) {
            set(to, kind, "");
        }
    }
}
