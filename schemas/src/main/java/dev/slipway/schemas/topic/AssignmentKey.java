package dev.slipway.schemas.topic;

/** A key on the assignments topic, written {@code node/environment/workload/replica}. */
public record AssignmentKey(String node, String environment, String workload, int replica) {
    /** In place of a workload, for what a node's proxy serves of an environment. No workload can have this name. */
    public static final String ROUTES = "_routes";

    public static boolean isValid(String key) {
        return key.matches("[^/]+/[^/]+/[^/]+/\\d{1,9}");
    }

    public static AssignmentKey parse(String key) {
        String[] parts = key.split("/", -1);
        if (parts.length != 4) {
            throw new IllegalArgumentException("expected a key of the form node/environment/workload/replica");
        }
        return new AssignmentKey(parts[0], parts[1], parts[2], Integer.parseInt(parts[3]));
    }

    @Override
    public String toString() {
        return node + "/" + environment + "/" + workload + "/" + replica;
    }
}
