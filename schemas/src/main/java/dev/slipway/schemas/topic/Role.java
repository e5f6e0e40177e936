package dev.slipway.schemas.topic;

import java.util.List;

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

    /**
     * The topics whose schemas it looks up when it starts, and registers if they are new. The orchestrator takes care of
     * all, so that the others need no right to write to the registry.
     */
    public List<Topic<?>> schemas() {
        return switch (this) {
            case GATEWAY -> List.of(Topics.HEARTBEATS, Topics.REQUESTS, Topics.TOKENS);
            case ORCHESTRATOR -> Topics.ALL;
            case NODE -> List.of(Topics.HEARTBEATS, Topics.STAGE_EVENTS, Topics.LOGS);
        };
    }
}
