package dev.slipway.node.report;

import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.telemetry.Tracing;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A generation's way to its first RUNNING, as one span with a child for each stage. What follows belongs to no
 * deployment, and is not traced. Its {@link Status} guards it.
 */
final class StageTrace {

    private static final Set<Stage> LAST =
            Set.of(Stage.RUNNING, Stage.COMPLETED, Stage.FAILED, Stage.STOPPING, Stage.STOPPED);

    private final Tracing tracing;

    /** Null when there is nothing more to trace. */
    private @Nullable String traceParent;

    private Stage stage = Stage.UNKNOWN;
    private @Nullable Span instanceSpan;
    private Span stageSpan = Span.getInvalid();

    StageTrace(Tracing tracing, @Nullable String traceParent) {
        this.tracing = tracing;
        this.traceParent = traceParent;
    }

    /** A worker that adopts a generation which has already arrived must not add to its trace. */
    void restated(StageEvent event) {
        if (instanceSpan == null && (event.getEstablished() || LAST.contains(event.getStage()))) {
            traceParent = null;
        }
    }

    void entered(StageEvent event) {
        if (instanceSpan == null && event.getEstablished() && event.getStage() != Stage.RUNNING) {
            traceParent = null;
        }
        if (traceParent == null || event.getStage() == stage) {
            return;
        }
        stage = event.getStage();
        Span instance = instanceSpan == null ? begin(event) : instanceSpan;
        instanceSpan = instance;
        Failure error = event.getError();
        if (error != null) {
            stageSpan.setStatus(StatusCode.ERROR, error.getCode().name());
            instance.setStatus(StatusCode.ERROR, error.getCode().name());
        }
        stageSpan.end();
        stageSpan = tracing.span(stage.name(), Tracing.traceParentOf(instance)).startSpan();
        if (LAST.contains(stage)) {
            stageSpan.end();
            instance.end();
            traceParent = null;
        }
    }

    private Span begin(StageEvent event) {
        return tracing.span("instance", traceParent)
                .setSpanKind(SpanKind.CONSUMER)
                .setAttribute(Tracing.DEPLOYMENT, Objects.requireNonNullElse(event.getDeploymentId(), ""))
                .setAttribute(Tracing.ENVIRONMENT, event.getEnvironment())
                .setAttribute("slipway.workload", event.getWorkload())
                .setAttribute("slipway.replica", event.getReplica())
                .setAttribute("slipway.node", event.getNode())
                .startSpan();
    }
}
