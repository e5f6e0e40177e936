package dev.slipway.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Unchecked;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Records that no part of Slipway wrote, many of them made from real ones so that they get past the first check. */
final class Garbage {

    /** Lets the checker pass them over. Slipway reads no such header. */
    static final String HEADER = "garbage";

    private static final byte[] HUGE_LENGTH = {(byte) 0xfe, (byte) 0xff, (byte) 0xff, (byte) 0xff, 0x07};
    private static final int WIRE_HEADER_BYTES = 5;

    private final Rig rig;
    private final Random dice;

    Garbage(Rig rig, Random dice) {
        this.rig = rig;
        this.dice = dice;
    }

    void writeToEveryTopic() {
        Set<String> topics = new TreeSet<>(
                Unchecked.get(() -> rig.brokers().admin().listTopics().names().get()));
        Map<String, ConsumerRecord<byte[], byte[]>> samples = samples(topics);
        List<Future<RecordMetadata>> receipts = new ArrayList<>();
        try (var producer = Topics.producer(rig.plane())) {
            for (String topic : topics) {
                int partitions = producer.partitionsFor(topic).size();
                ConsumerRecord<byte[], byte[]> real = samples.get(topic);
                for (byte[] value : values(real, samples.values())) {
                    receipts.add(producer.send(record(topic, dice.nextInt(partitions), noise(), value)));
                    // Under a real key of its changelog, a record would be the orchestrator's own state.
                    if (real != null && !topic.endsWith("-changelog")) {
                        receipts.add(producer.send(record(topic, real.partition(), real.key(), value)));
                    }
                }
                receipts.add(producer.send(record(topic, dice.nextInt(partitions), noise(), null)));
            }
        }
        receipts.forEach(receipt -> Unchecked.get(receipt::get));
    }

    private List<byte[]> values(ConsumerRecord<byte[], byte[]> real, Collection<ConsumerRecord<byte[], byte[]>> all) {
        byte[] unknownSchema =
                ByteBuffer.allocate(9).put((byte) 0).putInt(1 << 30).array();
        List<byte[]> values = new ArrayList<>(List.of(new byte[0], noise(), "{}".getBytes(UTF_8), unknownSchema));
        if (real != null) {
            byte[] header = Arrays.copyOf(real.value(), WIRE_HEADER_BYTES);
            byte[] half = Arrays.copyOf(real.value(), dice.nextInt(WIRE_HEADER_BYTES, real.value().length / 2 + 6));
            values.addAll(List.of(half, join(half, HUGE_LENGTH), join(header, HUGE_LENGTH), join(header, noise())));
            all.stream()
                    .filter(other -> !Arrays.equals(header, Arrays.copyOf(other.value(), WIRE_HEADER_BYTES)))
                    .findFirst()
                    .ifPresent(stray -> values.add(stray.value()));
        }
        return values;
    }

    /** A recent record of each topic that has one. */
    private Map<String, ConsumerRecord<byte[], byte[]>> samples(Set<String> topics) {
        Map<String, ConsumerRecord<byte[], byte[]>> samples = new TreeMap<>();
        Topics.readLast(rig.plane(), topics, 20, record -> {
            if (record.key() != null && record.value() != null && record.value().length > 2 * WIRE_HEADER_BYTES) {
                samples.put(record.topic(), record);
            }
        });
        return samples;
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, int partition, byte[] key, byte[] value) {
        var record = new ProducerRecord<>(topic, partition, key, value);
        record.headers().add(HEADER, new byte[0]);
        return record;
    }

    private byte[] noise() {
        byte[] noise = new byte[dice.nextInt(1, 200)];
        dice.nextBytes(noise);
        return noise;
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
