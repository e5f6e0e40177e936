package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.Reports;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Outbox;
import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.orchestrator.state.Timers;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.view.Refusal;
import dev.slipway.schemas.view.RefusalKind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The core: a pure function from one partition's state, an input and the time to writes and outputs. It throws for an
 * input that makes no sense, and has then changed nothing.
 */
public final class Orchestrator {

    private static final Duration POSTPONEMENT = Duration.ofMinutes(1);

    private final Limits limits;
    private final Topic<Assignment> assignments;

    public Orchestrator(Limits limits, Topic<Assignment> assignments) {
        this.limits = limits;
        this.assignments = assignments;
    }

    public Decision decide(StoredState state, Fleet fleet, Input input, Instant now) {
        var step = new Step(new Ledger(state), fleet, now.truncatedTo(ChronoUnit.MILLIS));
        if (input instanceof Input.StageReached reached) {
            step.onStage(reached.event());
        } else if (input instanceof Input.RequestReceived received) {
            step.onRequest(received.request(), received.offset());
        } else if (input instanceof Input.TimerFired fired) {
            step.onTimer(fired.timer());
        } else if (input instanceof Input.FleetChanged changed) {
            step.onFleetChange(changed.change());
        } else if (input instanceof Input.RequestAbandoned abandoned) {
            step.onAbandoned(abandoned.request(), abandoned.offset());
        } else if (input instanceof Input.TimerPostponed postponed) {
            step.postpone(postponed.timer());
        }
        return new Decision(step.ledger.writes(), step.outbox.outputs());
    }

    private final class Step {
        private final Ledger ledger;
        private final Outbox outbox = new Outbox(assignments);
        private final Fleet fleet;
        private final Instant now;

        Step(Ledger ledger, Fleet fleet, Instant now) {
            this.ledger = ledger;
            this.fleet = fleet;
            this.now = now;
        }

        void onRequest(Request request, long offset) {
            Table.checkName(request.getEnvironment());
            Table.checkName(request.getId());
            Optional<Environment> existing = find(request.getEnvironment());
            Optional<DeploymentKind> kind = DeploymentQueue.kindOf(request);
            if (kind.isPresent()) {
                Environment environment = reach(request, offset);
                if (environment.deployment(request.getId()).isEmpty()) {
                    new DeploymentQueue(environment).accept(request, kind.get());
                }
            } else if (request.getKind() == RequestKind.CANCEL) {
                existing.ifPresent(environment -> new DeploymentQueue(environment)
                        .cancel(Objects.requireNonNull(request.getDeploymentId()), request.getActor()));
            } else {
                boolean creates = request.getKind() == RequestKind.CREATE_ENVIRONMENT
                        || request.getKind() == RequestKind.PUT_SECRET;
                var verdicts = new Verdicts(
                        creates ? findOrCreate(request.getEnvironment()) : findOrImagine(request.getEnvironment()),
                        fleet);
                if (!verdicts.hasAnswered(request)) {
                    verdicts.answer(request, existing.isPresent());
                }
            }
            find(request.getEnvironment()).ifPresent(environment -> Pass.now(environment, fleet));
        }

        /** Runs no pass, since that may be what failed. */
        void onAbandoned(Request request, long offset) {
            Table.checkName(request.getEnvironment());
            Table.checkName(request.getId());
            var refusal = new Refusal(
                    RefusalKind.INTERNAL,
                    "The orchestrator could not apply this request. The cause is in slipway.dead-letters.",
                    List.of());
            DeploymentQueue.kindOf(request)
                    .ifPresentOrElse(
                            kind -> {
                                Environment environment = reach(request, offset);
                                if (environment.deployment(request.getId()).isEmpty()) {
                                    new DeploymentQueue(environment).abandon(request, kind, refusal);
                                }
                                Snapshots.publish(environment, new Roster(ledger, environment.stored(), now), fleet);
                            },
                            () -> new Verdicts(findOrImagine(request.getEnvironment()), fleet)
                                    .refuse(request, refusal));
        }

        void onStage(StageEvent event) {
            find(event.getEnvironment())
                    .ifPresent(environment -> Reports.note(ledger, event, now).ifPresent(noted -> {
                        environment
                                .running()
                                .filter(running -> running.id().equals(noted.newsFor()))
                                .ifPresent(running -> running.tell(event));
                        if (noted.changedAnything()) {
                            Pass.soon(environment, fleet);
                        }
                    }));
        }

        void onTimer(StoredTimer timer) {
            Timers.clear(ledger, timer);
            Environment environment = findOrImagine(timer.getEnvironment());
            switch (timer.getKind()) {
                case PASS -> {
                    environment.cancelPass();
                    Pass.now(environment, fleet);
                }
                case SESSION -> {
                    new Sessions(environment).expire(timer.getId());
                    // A closed session may outlast its environment.
                    find(environment.name()).ifPresent(existing -> Pass.now(existing, fleet));
                }
                case VERDICT -> new Verdicts(environment, fleet).forget(timer.getId());
                case PRUNE -> {
                    new History(environment).prune();
                    if (new DeletedEnvironment(environment).isAtRest()) {
                        Pass.now(environment, fleet);
                    }
                }
                case UNKNOWN -> throw new IllegalArgumentException("this release does not know that kind of timer");
            }
        }

        void postpone(StoredTimer timer) {
            Timers.clear(ledger, timer);
            Timers.set(ledger, now.plus(POSTPONEMENT), timer.getKind(), timer.getEnvironment(), timer.getId());
        }

        /** Each environment gets a pass of its own, which by then sees the new fleet. */
        void onFleetChange(FleetChange change) {
            Table.checkName(change.getNode());
            NodeFacts facts = change.getFacts();
            if (facts == null) {
                ledger.delete(Tables.FLEET.key(change.getNode()));
            } else {
                ledger.put(Tables.FLEET.key(change.getNode()), facts);
            }
            if (change.getAbandon()) {
                watchersOf(change.getNode()).forEach(environment -> abandon(environment, change.getNode()));
            } else if (!standing(facts)
                    .equals(standing(fleet.find(change.getNode()).orElse(null)))) {
                watchersOf(change.getNode()).forEach(environment -> environment.passBy(now));
            }
            for (VolumeReport report : change.getVolumes()) {
                if (Reports.note(ledger, change.getNode(), report)) {
                    find(report.getEnvironment()).ifPresent(environment -> environment.passBy(now));
                }
            }
        }

        private List<Environment> watchersOf(String node) {
            return Watchers.of(ledger, node).stream()
                    .flatMap(name -> find(name).stream())
                    .toList();
        }

        /** Not left to the pass, by which time a node with this ID may have joined. */
        private void abandon(Environment environment, String node) {
            var roster = new Roster(ledger, environment.stored(), now);
            roster.abandonNode(node);
            roster.send(outbox);
            environment.passBy(now);
        }

        private Environment reach(Request request, long offset) {
            Environment environment = findOrCreate(request.getEnvironment());
            environment.stored().setRequestOffset(offset);
            return environment;
        }

        private Optional<Environment> find(String name) {
            return ledger.edit(Tables.ENVIRONMENTS.key(name))
                    .filter(stored -> !stored.getPruned())
                    .map(this::wrap);
        }

        private Environment findOrCreate(String name) {
            Environment environment =
                    ledger.edit(Tables.ENVIRONMENTS.key(name)).map(this::wrap).orElseGet(() -> findOrImagine(name));
            environment.stored().setPruned(false);
            ledger.put(Tables.ENVIRONMENTS.key(name), environment.stored());
            return environment;
        }

        /** One that does not exist is empty, and is not saved. */
        private Environment findOrImagine(String name) {
            return find(name)
                    .orElseGet(() ->
                            wrap(StoredEnvironment.newBuilder().setName(name).build()));
        }

        private Environment wrap(StoredEnvironment stored) {
            return new Environment(stored, ledger, outbox, limits, now);
        }
    }

    /** What decides whether a node's instances may stay or start. Its load changes far more often, and wakes nobody. */
    private static List<Object> standing(@Nullable NodeFacts facts) {
        if (facts == null) {
            return List.of();
        }
        NodeStatus status = facts.getStatus();
        return List.of(
                status.getState(),
                facts.getTimedOut(),
                status.getLabels(),
                status.getTypes(),
                Optional.ofNullable(facts.getWhereabouts()));
    }
}
