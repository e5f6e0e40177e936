package dev.slipway.orchestrator.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Job;
import dev.slipway.orchestrator.reconcile.Faults;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.state.Digests;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RunStatus;
import dev.slipway.orchestrator.status.RunStatus.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes the runs of the scheduled jobs in force. A run and the note that its instant is done are one decision. */
public record Schedules(EnvironmentScope scope, Fleet fleet) {

    /** Environment, workload. */
    private static final Table<Timetable> TABLE = new Table<>("schedule", Timetable.class);

    private static final String ACTOR = "schedule";

    public record View(String workload, Job.Schedule schedule, Instant nextAt) {}

    public void fire(Target inForce) {
        Map<String, Timetable> stored = new TreeMap<>();
        scope.work().all(TABLE.key(scope.name())).forEach(timetable -> stored.put(timetable.workload(), timetable));
        for (Definition definition : inForce.definitions()) {
            Job.Schedule schedule = definition.workload().job().schedule();
            if (schedule != null) {
                String name = definition.workload().name();
                Timetable before = stored.remove(name);
                Timetable after = advance(name, schedule, before);
                if (!after.equals(before)) {
                    scope.work().put(TABLE.key(scope.name(), name), after);
                    scope.send(Message.Kind.SCHEDULE, name, new View(name, schedule, after.nextAt()));
                }
                scope.timers().passBy(after.nextAt());
            }
        }
        stored.keySet().forEach(gone -> {
            scope.work().delete(TABLE.key(scope.name(), gone));
            scope.send(Message.Kind.SCHEDULE, gone, null);
        });
    }

    private Timetable advance(String workload, Job.Schedule schedule, @Nullable Timetable before) {
        Instant now = scope.now();
        if (before == null || !before.schedule().equals(schedule) || now.isBefore(before.lookedAt())) {
            return Timetable.from(now, workload, schedule, before == null ? List.of() : before.done());
        } else if (now.isBefore(before.nextAt())) {
            return before;
        }
        Instant due = before.latestDue(now);
        if (!due.equals(before.nextAt())) {
            skip(
                    originOf(workload, before.nextAt(), "missed"),
                    "No orchestrator was there for this time, nor for any until " + due + ", which catches up");
        }
        if (!before.hasRun(due)) {
            start(originOf(workload, due, "due"), schedule.overlap());
        }
        return before.after(due, now);
    }

    private void start(RunStatus.Origin origin, Job.Overlap overlap) {
        var log = new RunLog(scope);
        for (Run earlier : log.active()) {
            if (!earlier.workload().equals(origin.workload())
                    || !earlier.command().isEmpty()) {
                continue;
            }
            if (earlier.isScheduled() && earlier.status().is(State.QUEUED) && giveUpIfItsNodeIsGone(earlier)) {
                continue;
            }
            if (overlap == Job.Overlap.REPLACE) {
                log.cancelIfActive(earlier.id(), "the next run on its schedule");
            } else if (overlap != Job.Overlap.ALLOW) {
                skip(origin, "The run " + earlier.id() + " had not ended");
                return;
            }
        }
        try {
            new Runs(scope, fleet).accept(origin, List.of(), null);
        } catch (Refused refused) {
            skip(origin, refused.refusal().message());
        }
    }

    /** It waits for a lost node until the next one is due, so the job catches up once when the node is back. */
    private boolean giveUpIfItsNodeIsGone(Run waiting) {
        Instance instance = scope.environment().oneOffs().stream()
                .filter(each -> waiting.id().equals(each.spec().oneOffFor())
                        && each.is(Phase.UNPLACED)
                        && fleet.isTimedOut(each.node()))
                .findFirst()
                .orElse(null);
        if (instance != null) {
            new Applier(scope).apply(List.of(new Action.Retire(instance.generation())));
            new RunLog(scope)
                    .save(waiting.withStatus(waiting.status()
                            .withError(Faults.lost(instance, ""))
                            .entering(State.FAILED, scope.now())));
        }
        return instance != null;
    }

    private void skip(RunStatus.Origin origin, String why) {
        new RunLog(scope)
                .save(new Run(
                        RunStatus.queued(origin).withMessage(why).entering(State.SKIPPED, scope.now()),
                        List.of(),
                        null));
    }

    private RunStatus.Origin originOf(String workload, Instant instant, String fate) {
        String id = Digests.of(String.join("/", scope.name(), workload, instant.toString(), fate)
                        .getBytes(UTF_8))
                .substring(0, 20);
        return new RunStatus.Origin(id, scope.name(), workload, ACTOR, scope.now(), instant);
    }
}
