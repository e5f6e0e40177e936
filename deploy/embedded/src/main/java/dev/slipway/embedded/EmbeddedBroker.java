package dev.slipway.embedded;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A one-node Kafka cluster that keeps its data in a folder, and flushes each write before it acknowledges it. */
public final class EmbeddedBroker implements AutoCloseable {

    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final int port;

    private EmbeddedBroker(KafkaRaftServer server, int port) {
        this.server = server;
        this.port = port;
    }

    public static EmbeddedBroker start(Path dir) {
        return start(dir, Loopback.freePort(), Loopback.freePort());
    }

    /**
     * Returns once the broker takes requests. A folder that was used before keeps its topics, and should get the same
     * port: Kafka finishes an interrupted transaction at the address that it remembers.
     */
    public static EmbeddedBroker start(Path dir, int port, int controllerPort) {
        Path logs = dir.toAbsolutePath();
        if (logs.toString().contains(",")) {
            throw new IllegalArgumentException("Kafka cannot keep its data under a path with a comma: " + logs);
        }
        formatIfNew(logs);
        var server = new KafkaRaftServer(new KafkaConfig(settings(logs, port, controllerPort), false), Time.SYSTEM);
        var broker = new EmbeddedBroker(server, port);
        try {
            server.startup();
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
        return broker;
    }

    public String bootstrapServers() {
        return address(port);
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static void formatIfNew(Path logs) {
        if (Files.exists(logs.resolve("meta.properties"))) {
            return;
        }
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
                    .setNodeId(NODE_ID)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName(CONTROLLER)
                    .addDirectory(logs.toString())
                    .setMetadataLogDirectory(logs.toString())
                    .run();
        } catch (Exception e) {
            throw new IllegalStateException("Could not prepare " + logs + " for Kafka: " + e.getMessage(), e);
        }
    }

    private static Map<String, Object> settings(Path logs, int port, int controllerPort) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", NODE_ID);
        settings.put("log.dirs", logs.toString());
        settings.put(
                "listeners", "PLAINTEXT://%s,%s://%s".formatted(address(port), CONTROLLER, address(controllerPort)));
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", NODE_ID + "@" + address(controllerPort));
        settings.put("auto.create.topics.enable", false);

        // There is no replica to fall back on.
        settings.put("log.flush.interval.messages", 1);
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", 1);
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        // A transaction waits for the one before it to be completed, which takes less than the default of 20 ms.
        settings.put("add.partitions.to.txn.retry.backoff.ms", 2);
        settings.put("add.partitions.to.txn.retry.backoff.max.ms", 2_000);

        // The defaults are sized for a machine of the broker's own.
        settings.put("offsets.topic.num.partitions", 1);
        settings.put("transaction.state.log.num.partitions", 1);
        settings.put("log.cleaner.dedupe.buffer.size", 4 << 20);
        settings.put("log.index.size.max.bytes", 1 << 20);
        settings.put("num.network.threads", 2);
        settings.put("background.threads", 2);
        settings.put("group.coordinator.threads", 1);

        // Both serve a broker's monitoring: an MBean for each metric, and a flushed record twice a second.
        settings.put("metric.reporters", "");
        settings.put("metadata.max.idle.interval.ms", 0);

        // After a kill, the controller refuses the broker until the session of the dead one has run out.
        settings.put("broker.session.timeout.ms", 2_000);
        settings.put("broker.heartbeat.interval.ms", 500);
        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("group.min.session.timeout.ms", 1_000);
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1_000);
        return settings;
    }

    private static String address(int port) {
        return Loopback.HOST + ":" + port;
    }
}
