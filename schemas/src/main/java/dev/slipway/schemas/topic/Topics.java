package dev.slipway.schemas.topic;

import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.view.View;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** Every topic. Names and partition counts are part of the stored format, and never change in a cluster. */
public final class Topics {

    /** The largest record that any topic takes. */
    public static final int MAX_RECORD_BYTES = 4 << 20;

    /** Room for a batch's own framing around the largest record. */
    public static final int MAX_BATCH_BYTES = MAX_RECORD_BYTES + (64 << 10);

    /** Shared by all topics that are partitioned by environment, so that one task sees all of an environment. */
    public static final int ENVIRONMENT_PARTITIONS = 6;

    /** How long a broker holds a follower's fetch while there is nothing new. A record ends the wait at once. */
    public static final int IDLE_FETCH_MILLIS = 5_000;

    /** A reader of a compacted topic that has been away for longer starts over, since tombstones last twice as long. */
    public static final Duration LONGEST_ABSENCE = Duration.ofHours(12);

    /** Without a bound, a quiet topic is never compacted, and keeps a pruned plan and its credentials readable. */
    public static final Duration LONGEST_COMPACTION_LAG = Duration.ofDays(7);

    private static final Duration WEEK = Duration.ofDays(7);

    /** Key: the environment. */
    public static final Topic<Request> REQUESTS =
            new Topic<>("slipway.requests", Request.class, ENVIRONMENT_PARTITIONS, WEEK);

    /** Public. Key: the environment. */
    public static final Topic<StageEvent> STAGE_EVENTS =
            new Topic<>("slipway.stage-events", StageEvent.class, ENVIRONMENT_PARTITIONS, WEEK);

    /** Key: the node. Each change is written to every partition. */
    public static final Topic<FleetChange> FLEET_CHANGES =
            new Topic<>("slipway.fleet-changes", FleetChange.class, ENVIRONMENT_PARTITIONS, WEEK);

    /** Key: the environment. */
    public static final Topic<LogBatch> LOGS =
            new Topic<>("slipway.logs", LogBatch.class, ENVIRONMENT_PARTITIONS, WEEK);

    /** Key: a {@link ViewKey}, partitioned by its environment. */
    public static final Topic<View> VIEWS = compacted("slipway.views", View.class, ENVIRONMENT_PARTITIONS);

    /** Key: an {@link AssignmentKey}, partitioned by its node. {@link TopicSettings#assignments} has a cluster's count. */
    public static final Topic<Assignment> ASSIGNMENTS = compacted("slipway.assignments", Assignment.class, 12);

    /** Key: the node. One partition, so that the orchestrator's ticks stand in line with every heartbeat. */
    public static final Topic<NodeSignal> HEARTBEATS =
            new Topic<>("slipway.heartbeats", NodeSignal.class, 1, Duration.ofDays(1));

    /** Key: the token's ID. */
    public static final Topic<Token> TOKENS = compacted("slipway.tokens", Token.class, 1);

    /** Key: the topic that the record came from. */
    public static final Topic<DeadLetter> DEAD_LETTERS =
            new Topic<>("slipway.dead-letters", DeadLetter.class, 1, Duration.ofDays(30));

    /** Key: the environment, if any. */
    public static final Topic<AuditEntry> AUDIT =
            new Topic<>("slipway.audit", AuditEntry.class, 1, Duration.ofDays(400));

    /** Key: the node. */
    public static final Topic<Usage> USAGE = new Topic<>("slipway.usage", Usage.class, 1, Duration.ofHours(1));

    /** Key: as {@link Notice} says. */
    public static final Topic<Notice> NOTIFICATIONS = compacted("slipway.notifications", Notice.class, 1);

    /** Public. Key: the run's ID. */
    public static final Topic<RunStatus> RUN_STATUS = compacted("slipway.run-status", RunStatus.class, 1);

    /** Public. Key: the deployment's ID. */
    public static final Topic<DeploymentStatus> DEPLOYMENT_STATUS =
            compacted("slipway.deployment-status", DeploymentStatus.class, 3);

    /** Public. Key: the environment. */
    public static final Topic<EnvironmentStatus> ENVIRONMENT_STATUS =
            compacted("slipway.environment-status", EnvironmentStatus.class, 3);

    /** Public. Key: the node. */
    public static final Topic<NodeStatus> NODE_STATUS = compacted("slipway.node-status", NodeStatus.class, 1);

    public static final List<Topic<?>> ALL = List.of(
            REQUESTS,
            STAGE_EVENTS,
            FLEET_CHANGES,
            LOGS,
            VIEWS,
            ASSIGNMENTS,
            HEARTBEATS,
            TOKENS,
            DEAD_LETTERS,
            AUDIT,
            USAGE,
            NOTIFICATIONS,
            DEPLOYMENT_STATUS,
            ENVIRONMENT_STATUS,
            NODE_STATUS,
            RUN_STATUS);

    /** What other services may read. docs/asyncapi.yaml describes them. */
    public static final List<Topic<?>> PUBLIC =
            List.of(DEPLOYMENT_STATUS, ENVIRONMENT_STATUS, NODE_STATUS, RUN_STATUS, STAGE_EVENTS);

    /** Kafka Streams makes these, and names them after the orchestrator's stores. */
    public static final List<String> CHANGELOGS =
            List.of("slipway.orchestrator-environments-changelog", "slipway.orchestrator-nodes-changelog");

    /** The topics whose content cannot be done without or made again. With another one of them, it is another cluster. */
    static final List<String> LASTING = Stream.concat(
                    Stream.of(ASSIGNMENTS, VIEWS, REQUESTS, TOKENS).map(Topic::name), CHANGELOGS.stream())
            .toList();

    private Topics() {}

    private static <T extends SpecificRecord> Topic<T> compacted(String name, Class<T> type, int partitions) {
        return new Topic<>(name, type, partitions, null);
    }
}
