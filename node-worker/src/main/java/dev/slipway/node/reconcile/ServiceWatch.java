package dev.slipway.node.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Halt;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Check;
import dev.slipway.node.health.Finding;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks one run of a service that has come up, and reports each change of its health. */
final class ServiceWatch {

    static final String CHECK_GOT = "Its check got: ";

    private static final Duration LONG_WAIT = Duration.ofMinutes(10);
    private static final Duration WHILE_HALTED = Duration.ofSeconds(1);

    private final NodeSettings settings;
    private final GenerationState state;
    private final ExitHistory exits;
    private final Preparer preparer;
    private final @Nullable Check check;
    private int failures;
    private boolean halted;

    /** When it has to pass a check to count as settled, by {@link System#nanoTime}. Null once it has, or if it need not. */
    private @Nullable Long settlesAt;

    /** Why it is reported as unhealthy. Null while it is not. */
    private @Nullable String reportedFault;

    ServiceWatch(NodeServices node, GenerationState state, Preparer preparer, @Nullable Check check) {
        settings = node.settings();
        this.state = state;
        exits = new ExitHistory(node, state);
        this.preparer = preparer;
        this.check = check;
        settlesAt = settle().isZero() ? null : System.nanoTime() + settle().toNanos();
    }

    /** Returns why the service has to be started again. */
    StepFailure watch(Execution service) throws InterruptedException {
        for (Duration pause = isUnreported() ? Duration.ZERO : nextPause(); ; pause = nextPause()) {
            Optional<Exit> exit = service.awaitExit(pause);
            if (exit.isPresent()) {
                return exits.addCrash(service, exit.get());
            }
            Halt halt = service.halt().orElse(null);
            if (halt != null && halt.mendedByARestart()) {
                return halt.failure();
            } else if (halt != null) {
                standStill(halt);
                continue;
            }
            if (exits.forgetIfStable() && !isUnreported()) {
                String stable = "Has stayed up for "
                        + Durations.describe(settings.restart().stablePeriod());
                state.running(requireNonNullElse(reportedFault, stable), reportedFault == null);
            }
            halted = false;
            boolean settles = settlesAt != null && System.nanoTime() - settlesAt >= 0;
            Finding found = check == null ? null : check.fault().orElse(null);
            if (check == null || found == null) {
                passed();
                if (settles) {
                    settled();
                }
                continue;
            }
            failures = Math.min(failures + 1, check.failures());
            if (failures == check.failures()) {
                String fault = "expected " + check.expectation() + " and found " + found.summary();
                if (preparer.isLost()) {
                    // It would not get well by itself, and need never exit.
                    return new StepFailure(ErrorCode.UNHEALTHY, fault + ", and its folder gone");
                }
                turnUnhealthy(fault, found);
                if (Objects.equals(
                        state.wanted().getBriefing().getHealAtRestarts(),
                        state.entry().getRestarts())) {
                    return new StepFailure(ErrorCode.UNHEALTHY, fault + ", for longer than health.restartAfter");
                }
            }
        }
    }

    /** Nothing is said of an adopted service until it passes a check, or fails as many as any other must. */
    private boolean isUnreported() {
        return state.status().stage() != Stage.RUNNING;
    }

    private void standStill(Halt halt) {
        String fault = halt.failure().getMessage();
        halted = true;
        if (!fault.equals(reportedFault)) {
            reportedFault = fault;
            state.running(fault, false);
        }
    }

    private Duration nextPause() {
        if (halted) {
            return WHILE_HALTED;
        }
        Duration pause = check == null ? LONG_WAIT : failures == 0 ? check.interval() : check.afterFailure();
        if (settlesAt != null && failures == 0) {
            pause = Durations.min(pause, Duration.ofNanos(Math.max(0, settlesAt - System.nanoTime())));
        }
        return Durations.min(pause, exits.timeUntilStable().orElse(pause).plusMillis(1));
    }

    private void passed() {
        if (isUnreported()) {
            state.status().resume(Stage.RUNNING, "Running", true);
        } else if (reportedFault != null) {
            state.running("Passes its check again", true);
        }
        failures = 0;
        reportedFault = null;
    }

    private Duration settle() {
        return Duration.ofMillis(state.wanted().getSettleMillis());
    }

    private void settled() {
        settlesAt = null;
        state.status().amend(event -> event.setSettled(true));
        state.status().resume(Stage.RUNNING, "Has stayed healthy for " + Durations.describe(settle()), true);
    }

    private void turnUnhealthy(String fault, Finding found) {
        if (reportedFault == null) {
            state.outputLog().quote(CHECK_GOT, found.said());
            reportedFault = fault;
            state.sendLastOutputOnce();
            state.running(fault, false);
            state.saveIfPossible(entry -> {});
        }
    }
}
