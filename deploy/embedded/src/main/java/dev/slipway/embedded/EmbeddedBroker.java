package dev.slipway.embedded;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import kafka.server.KafkaConfig;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.storage.internals.checkpoint.CleanShutdownFileHandler;

/** A one-node Kafka cluster that keeps its data in a folder, and flushes each write before it acknowledges it. */
public final class EmbeddedBroker implements AutoCloseable {

    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    /** Only a name, which the folder remembers. It says nothing of the protocol. */
    private static final String CLIENTS = "PLAINTEXT";

    private final KafkaNode node;
    private final Path logs;
    private final int port;
    private final IndexSpace indexes = new IndexSpace(Duration.ofSeconds(5));

    private EmbeddedBroker(KafkaNode node, Path logs, int port) {
        this.node = node;
        this.logs = logs;
        this.port = port;
    }

    /** For tests: it asks for no login. */
    public static EmbeddedBroker start(Path dir) {
        return start(dir, Loopback.freePort(), Loopback.freePort());
    }

    /** For tests: it asks for no login. */
    public static EmbeddedBroker start(Path dir, int port, int controllerPort) {
        return start(dir, port, controllerPort, Map.of());
    }

    /**
     * Returns once the broker takes requests. A folder that was used before keeps its topics, and should get the same
     * port: Kafka finishes an interrupted transaction at the address that it remembers.
     */
    public static EmbeddedBroker start(Path dir, int port, int controllerPort, Accounts accounts) {
        return start(dir, port, controllerPort, security(accounts));
    }

    private static EmbeddedBroker start(Path dir, int port, int controllerPort, Map<String, Object> security) {
        Path logs = dir.toAbsolutePath();
        if (logs.toString().contains(",")) {
            throw new IllegalArgumentException("Kafka cannot keep its data under a path with a comma: " + logs);
        }
        formatIfNew(logs);
        try {
            if (!Files.exists(logs.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME))) {
                RefusedBatches.dropFrom(logs);
            }
            SkippedMarkers.write(logs);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not check the logs in " + logs + ": " + e.getMessage(), e);
        }
        Map<String, Object> settings = settings(logs, port, controllerPort);
        settings.putAll(security);
        var config = new KafkaConfig(settings, false);
        try {
            return new EmbeddedBroker(KafkaNode.start(config), logs, port);
        } catch (Throwable e) {
            leaveToTheNext(logs);
            throw e;
        }
    }

    /** Kafka goes on recovering after a start has failed, and may then call its stop clean. */
    private static void leaveToTheNext(Path logs) {
        // An interrupt was meant to break the start off, and must not cut this short.
        while (Thread.interrupted() || isRecovering(logs)) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        try {
            Files.deleteIfExists(logs.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not clear up after a failed start in " + logs, e);
        }
    }

    private static boolean isRecovering(Path logs) {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("log-recovery-" + logs));
    }

    /**
     * Kafka halts the JVM when it cannot go on, as when a write fails. From now on any broker in this JVM calls the
     * listener instead, and must then be closed.
     */
    public static void insteadOfHalting(Runnable listener) {
        Exit.Procedure report = (status, message) -> {
            listener.run();
            throw new IllegalStateException("The broker cannot go on");
        };
        Exit.setHaltProcedure(report);
        Exit.setExitProcedure(report);
    }

    public String bootstrapServers() {
        return address(port);
    }

    /** Call it several times a second, from one thread, so that the broker fails in order if its disk fills up. */
    public void claimSpaceForIndexes() throws IOException, InterruptedException {
        Map<File, Long> segments = new HashMap<>(node.activeSegments());
        File ofController = PartitionLog.lastSegment(logs.resolve(Topic.CLUSTER_METADATA_TOPIC_PARTITION.toString()));
        segments.put(ofController, ofController.length());
        indexes.keepAheadOf(segments);
    }

    /** Closes a broker whose writes may have failed. The next one checks and recovers the logs, as after a crash. */
    public void abandon() throws IOException {
        close();
        Files.deleteIfExists(logs.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME));
    }

    KRaftMetadataCache metadata() {
        return node.metadata();
    }

    @Override
    public void close() {
        node.close();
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

    /** The controller's port asks for the login too: whoever reaches it can change any topic. */
    private static Map<String, Object> security(Accounts accounts) {
        Login owner = accounts.owner();
        String ownerAlone = owner.jaas() + " " + owner.jaasUser();
        Map<String, Object> settings = new HashMap<>(AccountsAuthorizer.settings(accounts));
        settings.put("listener.security.protocol.map", CLIENTS + ":SASL_PLAINTEXT," + CONTROLLER + ":SASL_PLAINTEXT");
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
        settings.put("sasl.mechanism.controller.protocol", "PLAIN");
        settings.put(jaasOf(CLIENTS), ownerAlone + " " + accounts.reader().jaasUser() + ";");
        settings.put(jaasOf(CONTROLLER), ownerAlone + ";");
        return settings;
    }

    private static String jaasOf(String listener) {
        return ListenerName.normalised(listener).saslMechanismConfigPrefix("PLAIN") + "sasl.jaas.config";
    }

    private static Map<String, Object> settings(Path logs, int port, int controllerPort) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", NODE_ID);
        settings.put("log.dirs", logs.toString());
        settings.put(
                "listeners", "%s://%s,%s://%s".formatted(CLIENTS, address(port), CONTROLLER, address(controllerPort)));
        settings.put("inter.broker.listener.name", CLIENTS);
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

        // For topics that 0.1.0 made, which have no bound of their own on how long a pruned plan stays in their files.
        settings.put("log.cleaner.max.compaction.lag.ms", Duration.ofDays(7).toMillis());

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

        // A lone replica's high watermark is the end of its log, so the file that notes it is seldom worth a flush.
        settings.put(
                "replica.high.watermark.checkpoint.interval.ms",
                Duration.ofMinutes(10).toMillis());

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
