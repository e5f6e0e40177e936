package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class GroupCommitTest {

    private long now;
    private final GroupCommit group = new GroupCommit(() -> now);
    private int commits;

    @Test
    void onePollIsCommittedOnceAfterItsLastRecord() {
        poll(3);
        process(Urgency.AWAITED);
        process(Urgency.NONE);
        assertThat(commits).isZero();

        process(Urgency.NONE);
        assertThat(commits).isOne();
    }

    @Test
    void whatNobodyWaitsForIsLeftForLater() {
        poll(1);
        process(Urgency.AWAITED);
        poll(2);
        process(Urgency.NONE);
        process(Urgency.NONE);

        assertThat(commits).isOne();
    }

    @Test
    void recordsThatWereNeverProcessedDoNotHoldUpTheNextPoll() {
        poll(5);
        process(Urgency.AWAITED);
        poll(1);
        process(Urgency.NONE);

        assertThat(commits).isOne();
    }

    @Test
    void aTimerIsCommittedAtOnceUnlessRecordsAreWaiting() {
        poll(1);
        group.decided(Urgency.AWAITED, this::commit);
        assertThat(commits).isZero();
        process(Urgency.NONE);
        assertThat(commits).isOne();

        group.decided(Urgency.AWAITED, this::commit);
        assertThat(commits).isEqualTo(2);
    }

    @Test
    void aTransactionThatNobodyWaitsForEndsByItsAge() {
        poll(1);
        group.begun();
        process(Urgency.NONE);

        now += Urgency.NONE.patience.toNanos() - 1;
        poll(0);
        assertThat(commits).isZero();
        now++;
        poll(0);
        assertThat(commits).isOne();

        now += Urgency.NONE.patience.toNanos();
        poll(0);
        assertThat(commits).isOne();
    }

    @Test
    void afterABurstACommitWaitsForItsTurnAndNoPollOutlastsThat() {
        for (int request = 0; request <= GroupCommit.BURST; request++) {
            poll(1);
            process(Urgency.AWAITED);
        }
        assertThat(commits).isEqualTo(GroupCommit.BURST);
        Duration timeout = group.shorten(Duration.ofSeconds(1));
        assertThat(timeout).isBetween(GroupCommit.SPACING, GroupCommit.SPACING.plusMillis(1));

        now += timeout.toNanos();
        poll(0);

        assertThat(commits).isEqualTo(GroupCommit.BURST + 1);
        assertThat(group.shorten(Duration.ofSeconds(1))).isEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void progressWaitsAMomentForWhatIsAwaited() {
        poll(1);
        process(Urgency.WATCHED);
        assertThat(commits).isZero();
        poll(1);
        process(Urgency.AWAITED);
        assertThat(commits).isOne();

        poll(1);
        process(Urgency.WATCHED);
        now += group.shorten(Duration.ofSeconds(1)).toNanos();
        poll(0);
        assertThat(commits).isEqualTo(2);
        assertThat(Duration.ofNanos(now)).isLessThan(Urgency.WATCHED.patience.multipliedBy(2));
    }

    @Test
    void aPausedClientThatGoesOnPollingStillCommits() {
        poll(2);
        process(Urgency.AWAITED);

        now += Urgency.NONE.patience.toNanos();
        poll(1);

        assertThat(commits).isOne();
    }

    private void poll(int count) {
        group.polled(count);
    }

    private void process(Urgency urgency) {
        group.processed(urgency, this::commit);
    }

    private void commit() {
        commits++;
        group.ended();
    }
}
