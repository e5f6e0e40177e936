package dev.slipway.orchestrator.run;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RunStatus;
import dev.slipway.orchestrator.status.RunStatus.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** An environment's runs as they are stored and shown. Of one that has ended, only its view is kept. */
public record RunLog(EnvironmentScope scope) {

    /** Environment, ID. */
    private static final Table<Run> ACTIVE = new Table<>("run", Run.class);

    /** Environment. */
    private static final Table<Finished> FINISHED = new Table<>("finished-runs", Finished.class);

    private static final int KEPT_OF_A_WORKLOAD = 50;
    private static final int KEPT_IN_ALL = 500;

    /** @param names as {@code workload/ID}, the oldest first */
    public record Finished(List<String> names) {}

    public record View(RunStatus status, List<String> command) {}

    public void cancel(String id, String actor) throws Refused {
        if (!cancelIfActive(id, actor)) {
            throw new Refused(RefusalKind.CONFLICT, "The run has already ended.");
        }
    }

    /** The next pass stops it. Returns whether there is such a run. */
    public boolean cancelIfActive(String id, String actor) {
        Optional<Run> run = scope.work().get(ACTIVE.key(scope.name(), id));
        run.filter(found -> !found.status().is(State.CANCELLING))
                .ifPresent(found -> save(found.withStatus(
                        found.status().entering(State.CANCELLING, scope.now()).withMessage("Cancelled by " + actor))));
        return run.isPresent();
    }

    public void forgetFinished() {
        finished().forEach(this::erase);
        scope.work().delete(FINISHED.key(scope.name()));
    }

    /** Oldest first. */
    List<Run> active() {
        return scope.work().all(ACTIVE.key(scope.name())).stream()
                .sorted(Comparator.comparing(run -> run.status().origin().createdAt()))
                .toList();
    }

    /** Sends a snapshot with the next revision, unless it would say nothing new. */
    void save(Run run) {
        Key<Run> key = ACTIVE.key(scope.name(), run.id());
        if (scope.work().get(key).equals(Optional.of(run))) {
            return;
        }
        RunStatus status = run.status().withRevision(run.status().revision() + 1);
        scope.send(Message.Kind.RUN_STATUS, run.id(), status);
        scope.send(Message.Kind.RUN, run.id(), new View(status, run.command()));
        if (status.timeline().finishedAt() == null) {
            scope.work().put(key, run.withStatus(status));
        } else {
            scope.work().delete(key);
            keep(run);
        }
    }

    /** A job that runs every minute pushes out only its own. */
    private void keep(Run run) {
        String prefix = run.workload() + "/";
        List<String> names = new ArrayList<>(finished());
        names.add(prefix + run.id());
        List<String> alike =
                names.stream().filter(name -> name.startsWith(prefix)).toList();
        if (alike.size() > KEPT_OF_A_WORKLOAD || names.size() > KEPT_IN_ALL) {
            String oldest = (alike.size() > KEPT_OF_A_WORKLOAD ? alike : names).get(0);
            names.remove(oldest);
            erase(oldest);
        }
        scope.work().put(FINISHED.key(scope.name()), new Finished(List.copyOf(names)));
    }

    private void erase(String name) {
        String id = name.substring(name.indexOf('/') + 1);
        scope.send(Message.Kind.RUN_STATUS, id, null);
        scope.send(Message.Kind.RUN, id, null);
    }

    private List<String> finished() {
        return scope.work().get(FINISHED.key(scope.name())).map(Finished::names).orElse(List.of());
    }
}
