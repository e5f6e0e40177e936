package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.status.DeploymentKind;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.Stage;
import dev.slipway.telemetry.LogContext;
import dev.slipway.telemetry.Tracing;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns what has happened into metrics, spans and log lines. Every series exists from the start, at zero, so that
 * Prometheus sees its first increase. Shared by all tasks.
 */
final class Observer {

    private static final Logger log = LoggerFactory.getLogger(Observer.class);

    /** An instance stays in the others until something else happens to it. */
    private static final Set<Stage> PASSING_STAGES = EnumSet.complementOf(
            EnumSet.of(Stage.UNKNOWN, Stage.RUNNING, Stage.COMPLETED, Stage.STOPPED, Stage.FAILED));

    private static final Duration[] BUCKETS = LongStream.of(
                    50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000,
                    3_600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tracing tracing;
    private final Map<Stage, Timer> stages = new EnumMap<>(Stage.class);
    private final Timer waits;
    private final Timer rollouts;
    private final Counter deadLetters;

    Observer(MeterRegistry registry, Tracing tracing) {
        this.registry = registry;
        this.tracing = tracing;
        PASSING_STAGES.forEach(stage -> stages.put(
                stage,
                histogram("slipway.stage.duration", "Time that an instance spent in a stage", "stage", stage.name())));
        waits = histogram("slipway.deployment.wait", "Time from a deployment's acceptance to its start");
        rollouts = histogram("slipway.deployment.duration", "Time from a deployment's start to its end");
        deadLetters = Counter.builder("slipway.dead.letters")
                .description("Records that could not be read or applied")
                .register(registry);
        for (DeploymentKind kind : EnumSet.complementOf(EnumSet.of(DeploymentKind.UNKNOWN))) {
            Stream.of(DeploymentState.values())
                    .filter(DeploymentState::isEnd)
                    .forEach(outcome -> outcomes(kind, outcome));
        }
        Stream.of(ErrorCode.values()).forEach(this::failures);
    }

    /** For one task. */
    DeploymentWatch watch(Store state) {
        return new DeploymentWatch(this, state);
    }

    void buried() {
        deadLetters.increment();
    }

    void stageLeft(Stage stage, Duration spent) {
        Timer timer = stages.get(stage);
        if (timer != null) {
            timer.record(spent);
        }
    }

    void entered(DeploymentStatus deployment, @Nullable String traceParent) {
        Failure error = deployment.outcome().error();
        new LogContext(deployment.origin().id(), deployment.origin().environment(), traceParent)
                .run(() -> log.info(
                        "The deployment is {}{}",
                        deployment.timeline().state(),
                        error == null ? "" : ", with " + error.code()));
        Instant end = deployment.timeline().finishedAt();
        if (end != null) {
            measure(deployment, end);
            if (traceParent != null) {
                trace(deployment, end, traceParent);
            }
        }
    }

    private void measure(DeploymentStatus deployment, Instant end) {
        outcomes(deployment.origin().kind(), deployment.timeline().state()).increment();
        Failure error = deployment.outcome().error();
        if (error != null) {
            failures(error.code()).increment();
        }
        Instant start = deployment.timeline().startedAt();
        if (start != null) {
            waits.record(Duration.between(acceptance(deployment, start), start));
            rollouts.record(Duration.between(start, end));
        }
    }

    /** Both spans are made at the end, from stored times, so they are whole even if another orchestrator began. */
    private void trace(DeploymentStatus deployment, Instant end, String traceParent) {
        Instant start = deployment.timeline().startedAt();
        Span last = span("queue", deployment, acceptance(deployment, start == null ? end : start), traceParent);
        if (start != null) {
            last.end(start);
            last = span("rollout", deployment, start, traceParent);
        }
        last.setAttribute(
                "slipway.deployment.outcome", deployment.timeline().state().name());
        Failure error = deployment.outcome().error();
        if (error != null) {
            last.setStatus(StatusCode.ERROR, error.code().name());
        }
        last.end(end);
    }

    private Span span(String name, DeploymentStatus deployment, Instant start, String traceParent) {
        return tracing.span(name, traceParent)
                .setSpanKind(SpanKind.CONSUMER)
                .setStartTimestamp(start)
                .setAttribute(Tracing.DEPLOYMENT, deployment.origin().id())
                .setAttribute(Tracing.ENVIRONMENT, deployment.origin().environment())
                .setAttribute(
                        "slipway.deployment.kind", deployment.origin().kind().name())
                .startSpan();
    }

    /** The gateway's clock may be ahead of this one. */
    private static Instant acceptance(DeploymentStatus deployment, Instant latest) {
        return deployment.origin().createdAt().isAfter(latest)
                ? latest
                : deployment.origin().createdAt();
    }

    private Counter outcomes(DeploymentKind kind, DeploymentState outcome) {
        return Counter.builder("slipway.deployments.finished")
                .description("Deployments that have ended")
                .tags("kind", kind.name(), "outcome", outcome.name())
                .register(registry);
    }

    private Counter failures(ErrorCode code) {
        return Counter.builder("slipway.deployment.errors")
                .description("Deployments that have ended with an error")
                .tag("code", code.name())
                .register(registry);
    }

    private Timer histogram(String name, String description, String... tags) {
        return Timer.builder(name)
                .description(description)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
