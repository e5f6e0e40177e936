package dev.slipway.schemas.topic;

import java.util.List;
import java.util.stream.Stream;

/** The part that a service plays on the topics. Each service has its role as a bean. */
public enum Role {
    GATEWAY,
    ORCHESTRATOR,
    NODE;

    /** The topics that it cannot work without. */
    List<Topic<?>> topics() {
        return this == NODE
                ? List.of(Topics.ASSIGNMENTS, Topics.STAGE_EVENTS, Topics.LOGS, Topics.HEARTBEATS)
                : Topics.ALL;
    }

    List<String> changelogs() {
        return this == ORCHESTRATOR ? Topics.CHANGELOGS : List.of();
    }

    /** Those of its topics and its changelogs. */
    List<String> topicNames() {
        return Stream.concat(topics().stream().map(Topic::name), changelogs().stream())
                .toList();
    }

    /** The topics by whose records it judges a registry: those that it may read, and that no node may write. */
    public List<String> auditedTopics() {
        Stream<Topic<?>> topics = switch (this) {
            case GATEWAY -> Stream.of(Topics.VIEWS, Topics.REQUESTS, Topics.TOKENS, Topics.NODE_STATUS);
            case ORCHESTRATOR -> Stream.of(Topics.REQUESTS, Topics.FLEET_CHANGES);
            case NODE -> Stream.of(Topics.ASSIGNMENTS);
        };
        return Stream.concat(topics.map(Topic::name), changelogs().stream()).toList();
    }

    /**
     * The topics whose schemas it looks up when it starts. The orchestrator registers all that are new, so that the
     * others need no right to write to the registry.
     */
    public List<Topic<?>> schemas() {
        return switch (this) {
            case GATEWAY ->
                List.of(
                        Topics.HEARTBEATS,
                        Topics.REQUESTS,
                        Topics.TOKENS,
                        Topics.STAGE_EVENTS,
                        Topics.LOGS,
                        Topics.AUDIT,
                        Topics.USAGE,
                        Topics.NOTIFICATIONS);
            case ORCHESTRATOR -> Topics.ALL;
            case NODE -> List.of(Topics.HEARTBEATS, Topics.STAGE_EVENTS, Topics.LOGS, Topics.USAGE);
        };
    }
}
