package dev.slipway.orchestrator.status;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A copy of one replica's data.
 *
 * @param volume null in a move, which takes them all
 * @param sha256 of the archive, once there is one
 * @param done whether the data is verified and in place
 */
public record Transfer(
        Kind kind,
        String workload,
        int replica,
        @Nullable String volume,
        @Nullable String toNode,
        @Nullable String sha256,
        boolean done) {

    public enum Kind {
        UNKNOWN,
        EXPORT,
        IMPORT,
        MOVE
    }

    public boolean isOf(String otherWorkload, int otherReplica) {
        return workload.equals(otherWorkload) && replica == otherReplica;
    }

    /** Such as {@code db/0/data}. */
    public String subject() {
        return workload + "/" + replica + (volume == null ? "" : "/" + volume);
    }

    public String describe() {
        return kind.name().toLowerCase(Locale.ROOT) + " of " + subject() + (toNode == null ? "" : " to " + toNode);
    }

    public Transfer withToNode(String toNode) {
        return new Transfer(kind, workload, replica, volume, toNode, sha256, done);
    }

    public Transfer withSha256(String sha256) {
        return new Transfer(kind, workload, replica, volume, toNode, sha256, done);
    }

    public Transfer asDone() {
        return new Transfer(kind, workload, replica, volume, toNode, sha256, true);
    }
}
