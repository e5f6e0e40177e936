package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.Fetcher;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.Poll;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks a repository after its ref, while the instance's briefing says so, and reports the commit. */
final class Poller implements Sideline.Turn {

    private static final Duration IDLE = Duration.ofHours(1);

    private final NodeServices node;
    private final GenerationState state;
    private @Nullable Poll last;
    private long askedAt;

    Poller(NodeServices node, GenerationState state) {
        this.node = node;
        this.state = state;
    }

    @Override
    public Duration take(Briefing briefing) throws StepFailure, IOException, InterruptedException {
        Poll poll = briefing.getPoll();
        boolean changed = !Objects.equals(poll, last);
        if (changed && last != null) {
            state.status().polled(null);
        }
        last = poll;
        if (poll == null) {
            return IDLE;
        }
        Duration interval = Duration.ofMillis(poll.getIntervalMillis());
        Duration left = interval.minusNanos(System.nanoTime() - askedAt);
        if (!changed && !left.isNegative()) {
            return left;
        }
        askedAt = System.nanoTime();
        Fetcher git = node.fetchers().of(SourceKind.GIT).orElseThrow();
        var context = new Quiet(
                poll.getAuth() == null ? null : new GenerationFetchContext(node, state).latestSecret(poll.getAuth()));
        git.abandon(context.workspace());
        state.status().polled(git.revisionOf(poll.getLocation(), poll.getRef(), context));
        return interval;
    }

    /** It has a folder of its own, and says nothing of its steps. */
    private final class Quiet extends GenerationFetchContext {

        private final @Nullable String login;

        Quiet(@Nullable String login) {
            super(Poller.this.node, Poller.this.state);
            this.login = login;
        }

        @Override
        public Workspace workspace() {
            return new Workspace(
                    super.workspace().id(), super.workspace().folder().resolve("poll"));
        }

        @Override
        public @Nullable String credential() {
            return login;
        }

        @Override
        public void enter(Stage stage, String message, @Nullable Progress progress) {}

        @Override
        public void progress(Progress progress) {}

        @Override
        public void note(String message) {}
    }
}
