package dev.slipway.embedded;

import java.io.File;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.slf4j.LoggerFactory;

/**
 * A Kafka broker and controller on a formatted folder. It stands in for {@link KafkaRaftServer}, which gives no way to
 * hand its broker a {@link LeaderAwaitingCache}.
 */
public final class KafkaNode implements AutoCloseable {

    /** For the controller's leave to stop, which does not come if its own log cannot be written. */
    private static final Duration HAND_OVER = Duration.ofSeconds(10);

    private final ControllerServer controller;
    private final BrokerServer broker;

    private KafkaNode(KafkaConfig config) {
        var folders = KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
        QuorumConfig quorum = config.quorumConfig();
        var shared = new SharedServer(
                config,
                folders._1(),
                Time.SYSTEM,
                Server.initializeMetrics(
                        config, Time.SYSTEM, folders._1().clusterId().orElseThrow()),
                CompletableFuture.completedFuture(QuorumConfig.parseVoterConnections(quorum.voters())),
                QuorumConfig.parseBootstrapServers(quorum.bootstrapServers()),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), folders._2());
        broker = new BrokerServer(shared) {
            /** Scala's setter, through which a starting broker keeps the cache that it has just made. */
            @Override
            public void metadataCache_$eq(KRaftMetadataCache own) {
                super.metadataCache_$eq(new LeaderAwaitingCache(
                        config.nodeId(), () -> shared.raftManager().client().kraftVersion()));
            }
        };
    }

    /** Returns once the broker takes requests. */
    public static KafkaNode start(KafkaConfig config) {
        var node = new KafkaNode(config);
        try {
            node.controller.startup();
            node.broker.startup();
        } catch (Throwable e) {
            node.close();
            throw e;
        }
        return node;
    }

    /** The size of each partition's last segment, without that of the controller's log. */
    Map<File, Long> activeSegments() {
        return broker.logManager().allLogs().stream()
                .map(UnifiedLog::activeSegment)
                .collect(Collectors.toMap(segment -> segment.log().file(), segment -> (long) segment.size()));
    }

    KRaftMetadataCache metadata() {
        return broker.metadataCache();
    }

    @Override
    public void close() {
        try {
            broker.shutdown(HAND_OVER);
        } finally {
            controller.shutdown();
        }
    }
}
