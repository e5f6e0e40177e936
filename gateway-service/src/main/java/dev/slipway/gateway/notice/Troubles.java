package dev.slipway.gateway.notice;

import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Nodes;
import dev.slipway.gateway.view.Notices;
import dev.slipway.schemas.notice.Notice;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.EnvironmentView;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.springframework.stereotype.Component;

/**
 * Tells of an environment or a node once its trouble has lasted, and of its recovery once that has. What was told is in
 * Kafka, so a flapping one makes one message, also across restarts. Thread-safe.
 */
@Component
final class Troubles {
    /** A deployment may have to stop an instance before it starts the next. */
    private static final Duration WHILE_DEPLOYING = Duration.ofMinutes(5);

    private static final String ENVIRONMENT = "environment/";
    private static final String NODE = "node/";

    /** Since when each subject has been otherwise than receivers were told. */
    private final Map<String, Instant> changedAt = new ConcurrentHashMap<>();

    private final Environments environments;
    private final Nodes nodes;
    private final Notices notices;
    private final Deliveries deliveries;
    private final Publisher publisher;
    private final NoticeSettings settings;
    private final Clock clock;

    Troubles(
            Environments environments,
            Nodes nodes,
            Notices notices,
            Deliveries deliveries,
            Publisher publisher,
            NoticeSettings settings,
            Clock clock) {
        this.environments = environments;
        this.nodes = nodes;
        this.notices = notices;
        this.deliveries = deliveries;
        this.publisher = publisher;
        this.settings = settings;
        this.clock = clock;
    }

    void see(EnvironmentStatus environment) {
        see(ENVIRONMENT + environment.getName(), isInTrouble(environment));
    }

    void see(NodeStatus node) {
        see(NODE + node.getId(), node.getState() == NodeState.LOST);
    }

    /** The gateway that had these partitions before may have been waiting to tell something. */
    void takeOver(Set<TopicPartition> partitions) {
        changedAt.clear();
        environments
                .names(name -> partitions.contains(partitionOf(Topics.ENVIRONMENT_STATUS, name)))
                .forEach(name -> environments.find(name).ifPresent(view -> see(view.getStatus())));
        nodes.all().stream()
                .filter(node -> partitions.contains(partitionOf(Topics.NODE_STATUS, node.getId())))
                .forEach(this::see);
    }

    void tellWhatHasLasted() {
        changedAt.forEach((subject, since) -> {
            boolean begins = notices.troubleSince(subject).isEmpty();
            if (hasPassed(since, begins ? settings.troubleAfter() : settings.recoveredAfter())) {
                deliveries.requireCurrent();
                if (subject.startsWith(NODE)) {
                    tellOfNode(subject, begins, since);
                } else {
                    tellOfEnvironment(subject, begins, since);
                }
            }
        });
    }

    private void see(String subject, boolean inTrouble) {
        if (inTrouble == notices.troubleSince(subject).isPresent()) {
            changedAt.remove(subject);
        } else {
            changedAt.putIfAbsent(subject, clock.instant());
        }
    }

    /** What has been read from a topic may be old, so the copy has the last word. */
    private void tellOfNode(String subject, boolean begins, Instant since) {
        Optional<NodeStatus> node = nodes.find(subject.substring(NODE.length()));
        boolean lost = node.filter(found -> found.getState() == NodeState.LOST).isPresent();
        settle(subject, begins, lost, since, node.map(found -> Event.of(found, begins, since)));
        nodes.find(subject.substring(NODE.length())).ifPresent(this::see);
    }

    private void tellOfEnvironment(String subject, boolean begins, Instant since) {
        Optional<EnvironmentStatus> environment = statusOf(subject);
        if (begins
                && !hasPassed(since, WHILE_DEPLOYING)
                && environment
                        .map(EnvironmentStatus::getStatus)
                        .filter(state -> state == EnvironmentState.DEPLOYING || state == EnvironmentState.DELETING)
                        .isPresent()) {
            return;
        }
        settle(
                subject,
                begins,
                environment.filter(Troubles::isInTrouble).isPresent(),
                since,
                environment
                        .filter(found -> found.getHealth() != Health.NONE)
                        .map(found -> Event.of(found, begins, since)));
        statusOf(subject).ifPresent(this::see);
    }

    private void settle(String subject, boolean begins, boolean inTrouble, Instant since, Optional<Event> event) {
        if (begins == inTrouble) {
            event.ifPresent(deliveries::fanOut);
            if (begins) {
                publisher.publish(
                        Topics.NOTIFICATIONS, Notices.keyOfTrouble(subject), new Notice(null, null, since), subject);
            } else {
                publisher.delete(Topics.NOTIFICATIONS, Notices.keyOfTrouble(subject));
            }
            deliveries.requireCurrent();
        }
        changedAt.remove(subject);
    }

    private Optional<EnvironmentStatus> statusOf(String subject) {
        return environments.find(subject.substring(ENVIRONMENT.length())).map(EnvironmentView::getStatus);
    }

    private boolean hasPassed(Instant since, Duration span) {
        return !since.plus(span).isAfter(clock.instant());
    }

    private static boolean isInTrouble(EnvironmentStatus environment) {
        return environment.getHealth() != Health.HEALTHY && environment.getHealth() != Health.NONE;
    }

    private static TopicPartition partitionOf(Topic<?> topic, String key) {
        return new TopicPartition(topic.name(), topic.partitionOf(key));
    }
}
