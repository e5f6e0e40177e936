package dev.slipway.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.system.faults.rig.ControlPlane;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Unchecked;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads topics as a downstream service does, with nothing of Slipway's own code. */
final class Topics {

    static final String DEPLOYMENTS = "slipway.deployment-status";
    static final String RUNS = "slipway.run-status";
    static final String NODES = "slipway.node-status";
    static final String HEARTBEATS = "slipway.heartbeats";
    static final String DEAD_LETTERS = "slipway.dead-letters";

    /** @param time by the broker's clock */
    record Entry(String key, Instant time, JsonNode value) {}

    private final Rig rig;
    private final Map<Integer, Schema> schemas = new HashMap<>();

    Topics(Rig rig) {
        this.rig = rig;
    }

    /** All that is committed, in order for each key, without tombstones and without what {@link Garbage} wrote. */
    List<Entry> read(String topic) {
        List<Entry> entries = new ArrayList<>();
        readLast(rig.plane(), Set.of(topic), Integer.MAX_VALUE, record -> {
            if (record.value() != null) {
                entries.add(new Entry(
                        new String(record.key(), UTF_8),
                        Instant.ofEpochMilli(record.timestamp()),
                        JsonMapper.shared().readTree(decode(record.value()).toString())));
            }
        });
        return entries;
    }

    /** Where {@link Garbage} has written, in the form {@code topic-partition@offset}. */
    Set<String> garbageIn(Set<String> topics) {
        Set<String> places = new HashSet<>();
        scan(rig.plane(), topics, Integer.MAX_VALUE, record -> {
            if (isGarbage(record)) {
                places.add(record.topic() + "-" + record.partition() + "@" + record.offset());
            }
        });
        return places;
    }

    /** Writes a topic's last record again after each change. */
    void forge(String topic, List<Consumer<GenericRecord>> changes) {
        List<ConsumerRecord<byte[], byte[]>> last = new ArrayList<>();
        readLast(rig.plane(), Set.of(topic), 100, last::add);
        ConsumerRecord<byte[], byte[]> real = last.get(last.size() - 1);
        GenericRecord value = decode(real.value());
        try (var producer = producer(rig.plane())) {
            for (Consumer<GenericRecord> change : changes) {
                change.accept(value);
                Unchecked.get(() -> {
                    var bytes = new ByteArrayOutputStream();
                    bytes.write(real.value(), 0, 5);
                    new GenericDatumWriter<>(value.getSchema())
                            .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
                    return producer.send(new ProducerRecord<>(topic, real.partition(), real.key(), bytes.toByteArray()))
                            .get();
                });
            }
        }
    }

    static KafkaProducer<byte[], byte[]> producer(ControlPlane plane) {
        return new KafkaProducer<>(plane.kafkaSettings(), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** The real records among the last few of each partition. */
    static void readLast(
            ControlPlane plane, Set<String> topics, int count, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        scan(plane, topics, count, record -> {
            if (!isGarbage(record)) {
                reader.accept(record);
            }
        });
    }

    private static void scan(
            ControlPlane plane, Set<String> topics, int count, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        Map<String, Object> settings = new HashMap<>(plane.kafkaSettings());
        settings.put("isolation.level", "read_committed");
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = topics.stream()
                    .flatMap(topic -> consumer.partitionsFor(topic).stream())
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - count)));
            Patience.await("the end of " + topics)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(100)).forEach(reader);
                        return partitions.stream().allMatch(part -> consumer.position(part) >= ends.get(part));
                    });
        }
    }

    private static boolean isGarbage(ConsumerRecord<?, ?> record) {
        return record.headers().lastHeader(Garbage.HEADER) != null;
    }

    private GenericRecord decode(byte[] value) {
        Schema schema = schemas.computeIfAbsent(
                ByteBuffer.wrap(value).getInt(1),
                id -> new Schema.Parser()
                        .parse(rig.plane()
                                .registryApi()
                                .read("/schemas/ids/" + id)
                                .path("schema")
                                .asString()));
        return Unchecked.get(() -> new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null)));
    }
}
