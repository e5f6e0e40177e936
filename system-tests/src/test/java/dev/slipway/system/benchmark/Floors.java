package dev.slipway.system.benchmark;

import dev.slipway.system.harness.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What the steps that no platform can leave out cost on this machine. */
final class Floors {

    private static final String TOPIC = "benchmark.floor";

    private static final int RECORD_BYTES = 256;
    private static final int PROCESSES = 50;

    private Floors() {}

    /** With the gateway's settings, to the broker that flushes every write. */
    static Samples produce(Platform platform) throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(platform.kafkaSettings(Map.of()))) {
            admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
        }
        Map<String, Object> settings =
                platform.kafkaSettings(Map.of("acks", "all", "enable.idempotence", true, "linger.ms", 0));
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            return Samples.timeWarm(Trial.REQUESTS, run -> {
                try {
                    producer.send(new ProducerRecord<>(TOPIC, new byte[RECORD_BYTES]))
                            .get();
                } catch (ExecutionException | InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            });
        }
    }

    /** From a JVM, until the program has been executed. */
    static Samples processStart() {
        List<Process> started = new ArrayList<>();
        try {
            return Samples.timeWarm(PROCESSES, run -> {
                try {
                    started.add(new ProcessBuilder(Contender.PROGRAM, Contender.SECONDS).start());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } finally {
            started.forEach(Process::destroyForcibly);
        }
    }
}
