package dev.slipway.gateway.notice;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.notice.Format;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.status.Stage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Something that receivers are told of.
 *
 * @param occasion tells it from the others of its kind, and is the same however often it is read
 * @param environment null if it is about a node
 * @param summary a sentence for people
 */
record Event(
        Kind kind,
        String occasion,
        Instant time,
        @Nullable String environment,
        String summary,
        Map<String, Object> data) {
    private static final int LONGEST_TEXT = 1_000;
    private static final int MOST_NAMED = 10;

    enum Kind {
        DEPLOYMENT_FAILED,
        DEPLOYMENT_SUCCEEDED,
        DEPLOYMENT_AWAITING,
        ENVIRONMENT_DEGRADED,
        ENVIRONMENT_RECOVERED,
        NODE_LOST,
        NODE_RECOVERED,
        RUN_FAILED,
        RUN_SUCCEEDED,
        RUN_SKIPPED,
        RECEIVER_TEST;

        String spelling() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }

    static Optional<Event> of(DeploymentStatus deployment, Instant written) {
        String what = "Deployment " + deployment.getId() + " of " + deployment.getEnvironment();
        Facts facts = new Facts()
                .with("id", deployment.getId())
                .with("environment", deployment.getEnvironment())
                .with("kind", deployment.getKind())
                .with("state", deployment.getState())
                .with("actor", deployment.getActor())
                .with("message", deployment.getMessage())
                .with("version", deployment.getVersion())
                .with(deployment.getError());
        Instant time = requireNonNullElse(deployment.getFinishedAt(), written);
        String environment = deployment.getEnvironment();
        return Optional.ofNullable(
                switch (deployment.getState()) {
                    case SUCCEEDED ->
                        new Event(
                                Kind.DEPLOYMENT_SUCCEEDED,
                                deployment.getId(),
                                time,
                                environment,
                                what + " has succeeded.",
                                facts.all);
                    case FAILED, REJECTED ->
                        new Event(
                                Kind.DEPLOYMENT_FAILED,
                                deployment.getId(),
                                time,
                                environment,
                                what
                                        + (deployment.getState() == DeploymentState.FAILED
                                                ? " has failed"
                                                : " was refused")
                                        + because(deployment.getError()),
                                facts.all);
                    default ->
                        Optional.ofNullable(deployment.getCheckpoint())
                                .filter(checkpoint -> deployment.getAwaiting() == Awaiting.APPROVAL)
                                .map(checkpoint -> new Event(
                                        Kind.DEPLOYMENT_AWAITING,
                                        deployment.getId() + "/" + checkpoint.getNumber(),
                                        requireNonNullElse(checkpoint.getReachedAt(), deployment.getCreatedAt()),
                                        environment,
                                        what + " awaits approval: " + checkpoint.getDescription(),
                                        facts.with("checkpoint", checkpoint.getNumber()).all))
                                .orElse(null);
                });
    }

    static Optional<Event> of(RunStatus run, Instant written) {
        String what = "Run " + run.getId() + " of " + run.getWorkload() + " in " + run.getEnvironment();
        Facts facts = new Facts()
                .with("id", run.getId())
                .with("environment", run.getEnvironment())
                .with("workload", run.getWorkload())
                .with("actor", run.getActor())
                .with("scheduledFor", run.getScheduledFor())
                .with("node", run.getNode())
                .with("exitCode", run.getExitCode())
                .with(run.getError());
        Instant time = requireNonNullElse(run.getFinishedAt(), written);
        return Optional.ofNullable(
                switch (run.getState()) {
                    case FAILED ->
                        new Event(
                                Kind.RUN_FAILED,
                                run.getId(),
                                time,
                                run.getEnvironment(),
                                what + " has failed" + because(run.getError()),
                                facts.all);
                    case SUCCEEDED ->
                        new Event(
                                Kind.RUN_SUCCEEDED,
                                run.getId(),
                                time,
                                run.getEnvironment(),
                                what + " has succeeded.",
                                facts.all);
                    case SKIPPED ->
                        new Event(
                                Kind.RUN_SKIPPED,
                                run.getId(),
                                time,
                                run.getEnvironment(),
                                what + " was skipped: " + run.getMessage(),
                                facts.all);
                    default -> null;
                });
    }

    static Event of(EnvironmentStatus environment, boolean inTrouble, Instant time) {
        String name = environment.getName();
        List<String> ailing = environment.getInstances().stream()
                .filter(each -> each.getStage() != Stage.COMPLETED
                        && (each.getCrashLooping() || !Boolean.TRUE.equals(each.getHealthy())))
                .map(each -> each.getWorkload() + "/" + each.getReplica())
                .distinct()
                .limit(MOST_NAMED)
                .toList();
        return new Event(
                inTrouble ? Kind.ENVIRONMENT_DEGRADED : Kind.ENVIRONMENT_RECOVERED,
                name,
                time,
                name,
                "The health of " + name + " is " + environment.getHealth()
                        + (!inTrouble
                                ? " again."
                                : ailing.isEmpty() ? "." : ". Not well: " + String.join(", ", ailing) + "."),
                new Facts()
                        .with("environment", name)
                        .with("health", environment.getHealth())
                        .with("version", environment.getVersion())
                        .with("unwell", inTrouble ? ailing : null)
                        .all);
    }

    static Event of(NodeStatus node, boolean inTrouble, Instant time) {
        return new Event(
                inTrouble ? Kind.NODE_LOST : Kind.NODE_RECOVERED,
                node.getId(),
                time,
                null,
                "Node " + node.getId() + (inTrouble ? " is lost." : " is back."),
                new Facts().with("node", node.getId()).with("lastSeenAt", node.getLastSeenAt()).all);
    }

    String body(Format format) {
        String text = StringUtils.truncate(summary, LONGEST_TEXT);
        // Slack reads these three as markup, with which a message could ping a whole channel.
        Facts body = format == Format.SLACK
                ? new Facts()
                        .with(
                                "text",
                                text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
                        .with("mrkdwn", false)
                : new Facts()
                        .with("type", kind.spelling())
                        .with("timestamp", time)
                        .with("summary", text)
                        .with("data", data);
        return JsonMapper.shared().writeValueAsString(body.all);
    }

    private static String because(@Nullable Failure failure) {
        return failure == null ? "." : ": " + failure.getMessage();
    }

    /** An object's fields in their order, without those that have no value. */
    private static final class Facts {
        private final Map<String, Object> all = new LinkedHashMap<>();

        Facts with(String name, @Nullable Object value) {
            if (value != null) {
                all.put(name, value);
            }
            return this;
        }

        Facts with(@Nullable Failure failure) {
            return failure == null
                    ? this
                    : with(
                            "error",
                            new Facts()
                                    .with("code", failure.getCode())
                                    .with("message", StringUtils.truncate(failure.getMessage(), LONGEST_TEXT))
                                    .with("workload", failure.getWorkload())
                                    .with("node", failure.getNode())
                                    .all);
        }
    }
}
