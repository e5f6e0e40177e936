package dev.slipway.orchestrator.streams;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Ends a transaction as soon as the records of one poll are processed. A lone request then waits for no interval, and
 * under load a transaction takes in all that arrived during the last one. Streams does not tell a processor where a
 * poll ends, so this counts the records as they come in. If the count is ever off, the commit interval still applies.
 */
public final class GroupCommit implements ConsumerInterceptor<byte[], byte[]> {

    /** A stream thread polls and processes in turn. */
    private static final ThreadLocal<Poll> latest = ThreadLocal.withInitial(Poll::new);

    private static final class Poll {
        int unprocessed;
        boolean awaited;
    }

    /**
     * For each record, from its processor.
     *
     * @param awaited whether somebody waits for what the record brought about
     */
    static void processed(boolean awaited, Runnable commit) {
        latest.get().unprocessed--;
        decided(awaited, commit);
    }

    /** For a timer. One that fires amid a poll's records shares their transaction. */
    static void decided(boolean awaited, Runnable commit) {
        Poll poll = latest.get();
        poll.awaited |= awaited;
        if (poll.unprocessed == 0 && poll.awaited) {
            poll.awaited = false;
            commit.run();
        }
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        latest.get().unprocessed = records.count();
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
