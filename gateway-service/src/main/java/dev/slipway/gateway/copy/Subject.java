package dev.slipway.gateway.copy;

/** Something whose changes can be waited for. */
public record Subject(Kind kind, String name) {

    public enum Kind {
        /** Named by its ID; changes with its status and with each event. */
        DEPLOYMENT,
        ENVIRONMENT,
        /** Named by its ID. */
        RUN,
        USAGE,
        /** Named by its request's ID. */
        VERDICT,
        NODE,
        /** Named by the node. */
        ASSIGNMENTS,
        /** Named by the environment. */
        LOGS;

        public Subject named(String name) {
            return new Subject(this, name);
        }
    }
}
