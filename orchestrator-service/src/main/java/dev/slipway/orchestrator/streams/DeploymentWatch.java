package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.status.DeploymentState;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one task's decisions for changes of state and of stage. It remembers only deployments that have not ended, and
 * only in memory: a stage that is under way when the task moves is not measured.
 */
final class DeploymentWatch {

    private static final Logger log = LoggerFactory.getLogger(DeploymentWatch.class);

    private record Entered(Stage stage, Instant time) {}

    private final Observer observer;
    private final Store state;
    private final Map<String, DeploymentState> states = new HashMap<>();

    /** By deployment, then by generation. */
    private final Map<String, Map<Long, Entered>> stages = new HashMap<>();

    DeploymentWatch(Observer observer, Store state) {
        this.observer = observer;
        this.state = state;
    }

    /** Call it once the decision has taken effect. What cannot be measured, such as an absurd time, must not stop the task. */
    void observe(@Nullable Input input, Decision decision) {
        try {
            read(input, decision);
        } catch (RuntimeException e) {
            log.warn("Could not measure a decision", e);
        }
    }

    private void read(@Nullable Input input, Decision decision) {
        // Stages come first, since the decision that notes the last one may also end the deployment.
        if (input instanceof Input.Reported reported) {
            for (Message message : decision.messages()) {
                if (message.value() instanceof DeploymentLog.Event event
                        && event.subject().stage() != null) {
                    onStage(event.deploymentId(), reported.report());
                }
            }
        }
        for (Message message : decision.messages()) {
            if (message.value() instanceof DeploymentStatus deployment) {
                onSnapshot(deployment);
            }
        }
    }

    /** Both times are by the node's clock, so an orchestrator that is behind measures the same. */
    private void onStage(String deploymentId, Report event) {
        Map<Long, Entered> generations = stages.computeIfAbsent(deploymentId, id -> new HashMap<>());
        Entered last = generations.get(event.sender().generation());
        if (last != null && last.stage() == event.stage()) {
            return;
        }
        generations.put(
                event.sender().generation(),
                new Entered(event.stage(), event.sender().time()));
        if (last != null) {
            observer.stageLeft(
                    last.stage(), Duration.between(last.time(), event.sender().time()));
        }
    }

    private void onSnapshot(DeploymentStatus deployment) {
        if (states.put(deployment.origin().id(), deployment.timeline().state())
                != deployment.timeline().state()) {
            observer.entered(
                    deployment,
                    state.get(Tables.DEPLOYMENTS.key(
                                    deployment.origin().environment(),
                                    deployment.origin().id()))
                            .map(stored -> stored.feed().traceParent())
                            .orElse(null));
        }
        if (deployment.timeline().finishedAt() != null) {
            states.remove(deployment.origin().id());
            stages.remove(deployment.origin().id());
        }
    }
}
