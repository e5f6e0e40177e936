package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GroupCommitTest {

    private final GroupCommit interceptor = new GroupCommit();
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
    void whatNobodyWaitsForIsLeftToTheInterval() {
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

    private void poll(int count) {
        var record = new ConsumerRecord<>("topic", 0, 0, new byte[0], new byte[0]);
        interceptor.onConsume(new ConsumerRecords<>(
                Map.of(new TopicPartition("topic", 0), Collections.nCopies(count, record)), Map.of()));
    }

    private void process(boolean awaited) {
        GroupCommit.processed(awaited, () -> commits++);
    }
}
