package dev.slipway.standalone.backup;

import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.RecentRecords;
import dev.slipway.schemas.topic.Replication;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryGuard;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes a backup's records in one transaction, so that services see all of them or none. */
final class TopicImport implements AutoCloseable {

    /** Within the orchestrator's rights. A second restore thereby aborts what a killed one has left open. */
    private static final String TRANSACTION = "slipway.orchestrator-restore";

    /** The most that a broker allows by default. */
    private static final Duration LONGEST_TRANSACTION = Duration.ofMinutes(15);

    private static final Duration LONGEST_SETUP = Duration.ofMinutes(2);
    private static final Duration RETRY = Duration.ofMillis(100);
    private static final int BATCH_BYTES = 256 << 10;

    private static final List<String> ALL_TOPICS = Stream.concat(
                    Topics.ALL.stream().map(Topic::name), Topics.CHANGELOGS.stream())
            .toList();

    private final BackupFile backup;
    private final Stores stores;
    private final KafkaClient kafka;
    private final KafkaProducer<String, byte[]> producer;

    TopicImport(BackupFile backup, Stores stores) {
        this.backup = backup;
        this.stores = stores;
        kafka = new KafkaClient(stores);
        Map<String, Object> settings = stores.producer();
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, TRANSACTION);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topics.MAX_BATCH_BYTES);
        settings.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, (int) LONGEST_TRANSACTION.toMillis());
        settings.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
    }

    /** Topics may exist, if they have no committed record. */
    void requireEmpty() throws IOException, InterruptedException {
        List<String> existing =
                kafka.topics().stream().filter(ALL_TOPICS::contains).toList();
        producer.initTransactions();
        if (!existing.isEmpty()) {
            kafka.read(Map.of(), awaitSettled(existing), record -> {
                throw new CannotRunException("Expected an empty Kafka and found records in %s. Nothing was changed."
                        .formatted(record.topic()));
            });
        }
    }

    /** Makes the topics, ties the folder to them, and registers the schemas. Returns what encodes for that registry. */
    WireFormat prepare(ClusterFolder blobs) throws InterruptedException {
        var setup = new TopicSetup(stores.admin(), Role.ORCHESTRATOR, stores.topics(), List.of(blobs), refusal -> {});
        var guard =
                new RegistryGuard(Role.ORCHESTRATOR, setup, new RecentRecords(stores.consumer()), Relocation.STORED);
        var wire = new WireFormat(stores.registry(), stores.registryTls(), guard);
        if (!wire.registryAnswers()) {
            throw new CannotRunException("The schema registry at " + stores.registry() + " gives no answer.");
        }
        Replication replication = await(setup);
        Set<String> existing = kafka.topics();
        kafka.create(backup.manifest().changelogs().entrySet().stream()
                .filter(changelog -> !existing.contains(changelog.getKey()))
                .map(changelog -> changelog(changelog.getKey(), changelog.getValue(), replication))
                .toList());
        wire.prepare(Topics.ALL, Relocation.STORED);
        return wire;
    }

    /** Returns once readers can see them. */
    void write(WireFormat wire) throws IOException, InterruptedException {
        var relocation = new Relocation(stores.topics().assignments());
        producer.beginTransaction();
        try {
            for (String topic : backup.topics()) {
                backup.forEachRecord(
                        topic,
                        (saved, writer) -> relocation
                                .of(topic, saved, writer)
                                .ifPresent(moved -> send(topic, saved.key(), moved, wire)));
            }
            producer.commitTransaction();
        } catch (IOException | RuntimeException e) {
            abortAfter(e);
            throw e;
        }
        awaitSettled(backup.topics());
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        kafka.close();
    }

    private void send(String topic, String key, Relocation.Relocated record, WireFormat wire) {
        SpecificRecord value = record.value();
        String subject = Topics.CHANGELOGS.contains(topic) ? StoredRecords.topicOf(value.getSchema()) : topic;
        // A send that fails makes the commit fail.
        var unused = producer.send(new ProducerRecord<>(topic, record.partition(), key, wire.encode(subject, value)));
    }

    private void abortAfter(Exception failure) {
        try {
            producer.abortTransaction();
        } catch (RuntimeException leftToTheBroker) {
            failure.addSuppressed(leftToTheBroker);
        }
    }

    /** As Kafka Streams makes it for the orchestrator's topology. */
    private static NewTopic changelog(String name, int partitions, Replication replication) {
        Map<String, String> settings = replication.topicSettings(true);
        settings.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "CreateTime");
        return new NewTopic(name, partitions, (short) replication.replicas()).configs(settings);
    }

    private Map<TopicPartition, Long> awaitSettled(List<String> topics) throws InterruptedException {
        List<TopicPartition> partitions = kafka.partitionsOf(topics);
        long deadline = System.nanoTime() + KafkaClient.TIMEOUT.toNanos();
        while (System.nanoTime() - deadline < 0) {
            Optional<Map<TopicPartition, Long>> ends = kafka.settledEnds(partitions);
            if (ends.isPresent()) {
                return ends.get();
            }
            Thread.sleep(RETRY.toMillis());
        }
        throw new CannotRunException(
                "A transaction stays open in Slipway's topics. No service may run during a restore.");
    }

    /** A service would wait for good. */
    private static Replication await(TopicSetup setup) throws InterruptedException {
        var task = new FutureTask<>(setup::await);
        new Thread(task, "topic-setup").start();
        try {
            return task.get(LONGEST_SETUP.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new CannotRunException("Cannot make the topics: " + CannotRunException.reason(e) + ".", e);
        } catch (TimeoutException e) {
            throw new CannotRunException(
                    "Kafka has not made the topics in %d s. --logging.level.dev.slipway=info shows why."
                            .formatted(LONGEST_SETUP.toSeconds()),
                    e);
        } finally {
            task.cancel(true);
        }
    }
}
