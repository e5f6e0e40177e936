package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.status.RunState;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.view.View;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** No node is told to start a run that another has been told to start. Its end is true, final, and leaves nothing behind. */
final class ARunStartsOnceAndEnds extends Invariant {

    private final Map<String, Long> toldToRun = new HashMap<>();
    private final Set<String> ended = new HashSet<>();

    @Override
    void afterOutput(Output output, World world) {
        if (output.value() instanceof Assignment assignment) {
            assignment.getGenerations().stream()
                    .filter(generation -> generation.getRunId() != null && generation.getIntent() == Intent.RUN)
                    .forEach(generation -> require(
                            toldToRun.computeIfAbsent(generation.getRunId(), id -> generation.getNumber())
                                    == generation.getNumber(),
                            () -> generation + " is its second start"));
        } else if (output.value() instanceof View view && view.getRun() != null) {
            RunStatus run = view.getRun().getStatus();
            require(!ended.contains(run.getId()), () -> run + " follows its end");
            if (run.getFinishedAt() != null) {
                ended.add(run.getId());
            }
            require(
                    run.getState() != RunState.SUCCEEDED
                            || world.oneOffStarts.stream()
                                    .anyMatch(work -> run.getId().equals(work.generation.getRunId())
                                            && work.stage == Stage.COMPLETED),
                    () -> run + " has completed nowhere");
        }
    }

    @Override
    void atRest(World world) {
        Set<String> active = world.observed.runs.values().stream()
                .filter(run -> run.getFinishedAt() == null)
                .map(RunStatus::getId)
                .collect(Collectors.toSet());
        active.stream()
                .map(world.observed.runs::get)
                .forEach(run -> require(
                        run.getScheduledFor() != null && run.getState() == RunState.QUEUED,
                        () -> run + " has not ended"));
        world.nodes
                .values()
                .forEach(node -> require(node.oneOffs().isEmpty(), () -> node.id + " is still at a run or an errand"));
    }
}
