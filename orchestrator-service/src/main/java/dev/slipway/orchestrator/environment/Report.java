package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.LastExit;
import dev.slipway.orchestrator.status.Progress;
import dev.slipway.orchestrator.status.Saving;
import dev.slipway.orchestrator.status.Stage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stage event: the whole state of one generation, or of a proxy, as its node tells it. */
public record Report(
        Sender sender,
        Stage stage,
        @Nullable String message,
        @Nullable Progress progress,
        @Nullable Failure error,
        Content content,
        Map<String, String> addresses,
        Vitals vitals,
        List<String> emptyVolumes,
        @Nullable ProxyReport proxy) {

    public enum Kind {
        UNKNOWN,
        STAGE,
        UPDATE,
        PROXY
    }

    /** What it is about, and where it stands among the others. */
    public record Sender(
            Kind kind,
            String environment,
            String workload,
            int replica,
            String node,
            long generation,
            String workerId,
            long incarnation,
            long sequence,
            Instant time) {

        boolean follows(Sender last) {
            return !workerId.equals(last.workerId)
                    || incarnation > last.incarnation
                    || (incarnation == last.incarnation && sequence > last.sequence);
        }
    }

    /** @param established whether it has ever been RUNNING. From then on the node restarts it */
    public record Vitals(
            boolean healthy,
            boolean established,
            int restarts,
            @Nullable LastExit lastExit,
            boolean crashLooping,
            @Nullable Boolean settled) {

        Vitals withHealthy(boolean healthy) {
            return new Vitals(healthy, established, restarts, lastExit, crashLooping, settled);
        }

        Vitals withEstablished(boolean established) {
            return new Vitals(healthy, established, restarts, lastExit, crashLooping, settled);
        }
    }

    /** What the node has found at the source. */
    public record Content(
            @Nullable String sha256,
            @Nullable String revision,
            boolean digestUnproven,
            @Nullable String polledRevision,
            @Nullable Saving delta) {}

    public @Nullable String sha256() {
        return content.sha256;
    }

    public @Nullable String revision() {
        return content.revision;
    }

    public boolean digestUnproven() {
        return content.digestUnproven;
    }

    Report withSender(Sender sender) {
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }

    Report withMessage(@Nullable String message) {
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }

    Report withError(@Nullable Failure error) {
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }

    Report withSha256(@Nullable String sha256) {
        var content =
                new Content(sha256, revision(), digestUnproven(), this.content.polledRevision, this.content.delta);
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }

    Report withAddresses(Map<String, String> addresses) {
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }

    Report withVitals(Vitals vitals) {
        return new Report(sender, stage, message, progress, error, content, addresses, vitals, emptyVolumes, proxy);
    }
}
