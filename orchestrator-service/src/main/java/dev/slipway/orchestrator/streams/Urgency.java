package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.status.DeploymentStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How long a decision may wait for others to share its transaction. */
enum Urgency {
    /** A node or a client can go no further without it. */
    AWAITED(Duration.ZERO),

    /** It only shows progress. The node's next event is often right behind, and would otherwise wait for this commit. */
    WATCHED(Duration.ofMillis(20)),

    /** It needs a commit only if it has begun a transaction. */
    NONE(Duration.ofMillis(500));

    final Duration patience;

    Urgency(Duration patience) {
        this.patience = patience;
    }

    /** For a decision about an environment. A timer has no input. */
    static Urgency of(@Nullable Input input, Decision decision) {
        if (decision.messages().isEmpty()) {
            return NONE;
        }
        return input instanceof Input.Reported && decision.messages().stream().noneMatch(Urgency::isAwaited)
                ? WATCHED
                : AWAITED;
    }

    private static boolean isAwaited(Message message) {
        return message.kind() == Message.Kind.ASSIGNMENT
                || (message.value() instanceof DeploymentStatus status
                        && status.timeline().finishedAt() != null);
    }
}
