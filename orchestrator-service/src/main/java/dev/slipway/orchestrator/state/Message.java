package dev.slipway.orchestrator.state;

import org.jspecify.annotations.Nullable;

/**
 * A record to send. No value is a tombstone.
 *
 * @param owner the environment or the node that it is about, which decides its partition
 * @param id tells it from the owner's others of that kind
 */
public record Message(
        Kind kind, String owner, String id, @Nullable Record value) {

    /** In the order of sending. A reader who has seen a view has seen all before it, so an end comes after its effects. */
    public enum Kind {
        ASSIGNMENT,
        ECHO,
        FLEET_CHANGE,
        NODE_STATUS,
        ENVIRONMENT_STATUS,
        DEPLOYMENT_STATUS,
        RUN_STATUS,
        AUDIT,
        EVENT,
        VERSION,
        SESSION,
        SECRET,
        SCHEDULE,
        RUN,
        ENVIRONMENT,
        DEPLOYMENT,
        CHANGES,
        VERDICT
    }
}
