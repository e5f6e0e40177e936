package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.environment.Input;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Output;
import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.StoredDeployment;
import dev.slipway.schemas.view.View;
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
    private final StoredState state;
    private final Map<String, DeploymentState> states = new HashMap<>();

    /** By deployment, then by generation. */
    private final Map<String, Map<Long, Entered>> stages = new HashMap<>();

    DeploymentWatch(Observer observer, StoredState state) {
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
        if (input instanceof Input.StageReached reached) {
            for (Output output : decision.outputs()) {
                if (output.value() instanceof View view
                        && view.getEvent() != null
                        && view.getEvent().getStage() != null) {
                    onStage(view.getEvent().getDeploymentId(), reached.event());
                }
            }
        }
        for (Output output : decision.outputs()) {
            if (output.value() instanceof DeploymentStatus deployment) {
                onSnapshot(deployment);
            }
        }
    }

    /** Both times are by the node's clock, so an orchestrator that is behind measures the same. */
    private void onStage(String deploymentId, StageEvent event) {
        Map<Long, Entered> generations = stages.computeIfAbsent(deploymentId, id -> new HashMap<>());
        Entered last = generations.get(event.getGeneration());
        if (last != null && last.stage() == event.getStage()) {
            return;
        }
        generations.put(event.getGeneration(), new Entered(event.getStage(), event.getTime()));
        if (last != null) {
            observer.stageLeft(last.stage(), Duration.between(last.time(), event.getTime()));
        }
    }

    private void onSnapshot(DeploymentStatus deployment) {
        if (states.put(deployment.getId(), deployment.getState()) != deployment.getState()) {
            observer.entered(
                    deployment,
                    new Ledger(state)
                            .read(Tables.DEPLOYMENTS.key(deployment.getEnvironment(), deployment.getId()))
                            .map(StoredDeployment::getTraceParent)
                            .orElse(null));
        }
        if (deployment.getFinishedAt() != null) {
            states.remove(deployment.getId());
            stages.remove(deployment.getId());
        }
    }
}
