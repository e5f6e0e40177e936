package dev.slipway.node.reconcile;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.node.Briefing;
import java.io.IOException;
import java.time.Duration;

/** Work beside a running instance, on a thread of its own, which takes a turn whenever the instance's briefing changes. */
final class Sideline {

    /** Returns the longest time until the next turn. */
    interface Turn {
        Duration take(Briefing briefing) throws StepFailure, IOException, InterruptedException;
    }

    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(2);

    private final Thread thread;
    private volatile boolean ended;

    /** @param task completes "Could not" */
    Sideline(GenerationState state, String task, Turn turn) {
        thread = new Thread(() -> run(state, task, turn), "beside-" + state.id());
        thread.setDaemon(true);
        thread.start();
    }

    void end() throws InterruptedException {
        ended = true;
        thread.interrupt();
        thread.join();
    }

    private void run(GenerationState state, String task, Turn turn) {
        try {
            for (String noted = ""; !ended; ) {
                Briefing briefing = state.wanted().getBriefing();
                Duration pause = AFTER_A_FAILURE;
                try {
                    pause = turn.take(briefing);
                    noted = "";
                } catch (StepFailure | IOException | RuntimeException e) {
                    String cause = Failures.of(state.id(), e).getMessage();
                    if (!ended && !cause.equals(noted)) {
                        state.note("Could not " + task + ": " + cause);
                    }
                    noted = cause;
                }
                state.awaitOtherBriefingThan(briefing, pause);
            }
        } catch (InterruptedException stopped) {
            // That is how it ends.
        }
    }
}
