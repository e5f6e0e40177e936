package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.view.ScheduleView;
import dev.slipway.schemas.view.View;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Each instant of a schedule has one record at most, and one that passes has a record, or lies in an outage that has. */
final class AScheduleMissesNothingUnrecorded extends Invariant {

    private final Map<List<Object>, String> runs = new HashMap<>();
    private final Map<String, ScheduleView> announced = new HashMap<>();

    @Override
    void afterOutput(Output output, World world) {
        if (output.value() instanceof View view
                && view.getRun() != null
                && view.getRun().getStatus().getScheduledFor() != null) {
            RunStatus run = view.getRun().getStatus();
            require(
                    runs.computeIfAbsent(List.of(run.getWorkload(), run.getScheduledFor()), instant -> run.getId())
                            .equals(run.getId()),
                    () -> run + " repeats its instant");
            require(!run.getCreatedAt().isBefore(run.getScheduledFor()), () -> run + " is early");
        }
    }

    @Override
    void afterDecision(World world) {
        announced.forEach((workload, before) -> {
            ScheduleView now = world.observed.schedules.get(workload);
            require(
                    now == null
                            || now.equals(before)
                            || !now.getSchedule().equals(before.getSchedule())
                            || runs.containsKey(List.of(workload, before.getNextAt())),
                    () -> before + " has passed without a record");
        });
        announced.clear();
        announced.putAll(world.observed.schedules);
    }

    @Override
    void atRest(World world) {
        Set<String> planned = world.observed.planned().getWorkloads().stream()
                .filter(workload -> workload.getJob().getSchedule() != null)
                .map(Workload::getName)
                .collect(Collectors.toSet());
        require(
                planned.equals(announced.keySet())
                        && announced.values().stream()
                                .allMatch(schedule -> schedule.getNextAt().isAfter(world.now())),
                () -> planned + " have the schedules " + announced);
    }
}
