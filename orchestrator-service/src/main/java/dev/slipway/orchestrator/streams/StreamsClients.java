package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Gives Streams clients that tell {@link GroupCommit} and {@link WaitingEvents} of each poll and each transaction. */
final class StreamsClients extends DefaultKafkaClientSupplier {

    /** The producers' own. Streams is told a longer one, since it refuses one below its commit interval. */
    static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(10);

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
            @Override
            public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                ConsumerRecords<byte[], byte[]> records =
                        super.poll(GroupCommit.ofThisThread().shorten(timeout));
                GroupCommit.ofThisThread().polled(records.count());
                WaitingEvents.polled(records);
                return records;
            }
        };
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        Map<String, Object> settings = new HashMap<>(config);
        settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int) TRANSACTION_TIMEOUT.toMillis());
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public void beginTransaction() {
                super.beginTransaction();
                GroupCommit.ofThisThread().begun();
            }

            @Override
            public void commitTransaction() {
                super.commitTransaction();
                GroupCommit.ofThisThread().ended();
            }

            @Override
            public void abortTransaction() {
                GroupCommit.ofThisThread().ended();
                super.abortTransaction();
            }

            /** Streams replaces a producer that has been fenced. */
            @Override
            public void close() {
                GroupCommit.ofThisThread().ended();
                super.close();
            }
        };
    }
}
