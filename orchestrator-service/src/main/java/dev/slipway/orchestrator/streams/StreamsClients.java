package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;

/** Gives Streams clients that tell {@link GroupCommit} and {@link WaitingEvents} of each poll and each transaction. */
record StreamsClients(Duration transactionTimeout) implements KafkaClientSupplier {

    private static final String TIMEOUT = StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);

    /** Takes the producers' timeout out of Streams' sight, since it refuses one below its commit interval. */
    static StreamsClients takingTimeoutFrom(Properties properties) {
        Object timeout = properties.put(TIMEOUT, properties.get(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG));
        return new StreamsClients(
                Duration.ofMillis((Integer) ConfigDef.parseType(TIMEOUT, timeout, ConfigDef.Type.INT)));
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return Admin.create(config);
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
        return getRestoreConsumer(config);
    }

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
        settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int) transactionTimeout.toMillis());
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
