package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GroupCommitTest {

    private int commits;

    @Test
    void onePollIsCommittedOnceAfterItsLastRecord() {
        poll(3);
        process(true);
        process(false);
        assertThat(commits).isZero();

        process(false);
        assertThat(commits).isOne();
    }

    @Test
    void whatNobodyWaitsForIsLeftForLater() {
        poll(1);
        process(true);
        poll(2);
        process(false);
        process(false);

        assertThat(commits).isOne();
    }

    @Test
    void recordsThatWereNeverProcessedDoNotHoldUpTheNextPoll() {
        poll(5);
        process(true);
        poll(1);
        process(false);

        assertThat(commits).isOne();
    }

    @Test
    void aTimerIsCommittedAtOnceUnlessRecordsAreWaiting() {
        poll(1);
        GroupCommit.decided(true, () -> commits++);
        assertThat(commits).isZero();
        process(false);
        assertThat(commits).isOne();

        GroupCommit.decided(true, () -> commits++);
        assertThat(commits).isEqualTo(2);
    }

    @Test
    void aTransactionThatNobodyWaitsForEndsByItsAge() {
        poll(1);
        GroupCommit.begun(0);
        process(false);

        GroupCommit.polled(0, GroupCommit.LONGEST.toNanos() - 1);
        assertThat(commits).isZero();
        GroupCommit.polled(0, GroupCommit.LONGEST.toNanos());
        assertThat(commits).isOne();

        GroupCommit.committed();
        GroupCommit.polled(0, Long.MAX_VALUE);
        assertThat(commits).isOne();
    }

    private void poll(int count) {
        GroupCommit.polled(count, 0);
    }

    private void process(boolean awaited) {
        GroupCommit.processed(awaited, () -> commits++);
    }
}
