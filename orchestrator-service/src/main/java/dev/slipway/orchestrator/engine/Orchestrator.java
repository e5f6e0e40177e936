package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.deployment.DeploymentQueue;
import dev.slipway.orchestrator.deployment.Rescue;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Limits;
import dev.slipway.orchestrator.environment.Observation;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.FleetChange;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.VolumeReport;
import dev.slipway.orchestrator.history.DeletedEnvironment;
import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.EnvironmentSnapshots;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.routing.Proxies;
import dev.slipway.orchestrator.session.Sessions;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.state.UnitOfWork;
import dev.slipway.orchestrator.status.Refusal;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.volume.Abandonment;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The core: a pure function from one partition's state, an input and the time to writes and messages. It throws for an input
 * that makes no sense, and has then changed nothing.
 */
public record Orchestrator(Limits limits) {

    private static final Duration POSTPONEMENT = Duration.ofMinutes(1);

    /** An echo that has not come back by then is sent again. */
    private static final Duration ECHO_AGAIN_AFTER = Duration.ofSeconds(10);

    private static final Refusal INTERNAL = new Refusal(
            RefusalKind.INTERNAL,
            "The orchestrator could not apply this request. The cause is in slipway.dead-letters.",
            List.of());

    public Decision decide(Store store, Fleet fleet, Input input, Instant now) {
        var turn = new Turn(new UnitOfWork(store), fleet, limits, now.truncatedTo(ChronoUnit.MILLIS));
        if (input instanceof Input.Reported reported) {
            turn.onReport(
                    reported.report(),
                    reported.moreFollow() ? (scope, unused) -> Pass.afterTheNext(scope) : Pass::soon);
        } else if (input instanceof Input.Requested requested) {
            turn.onRequest(requested);
        } else if (input instanceof Input.TimerFired fired) {
            turn.onTimer(fired.timer());
        } else if (input instanceof Input.Echo echo) {
            turn.onEcho(echo);
        } else if (input instanceof Input.FleetChanged changed) {
            turn.onFleetChange(changed.change());
        } else if (input instanceof Input.Failed failed) {
            turn.salvage(failed.cause());
        }
        return turn.work.decision();
    }

    private record Turn(UnitOfWork work, Fleet fleet, Limits limits, Instant now) {

        void onRequest(Input.Requested requested) {
            Input.Envelope request = requested.envelope();
            EnvironmentScope scope = scopeOf(request);
            if (requested.command() instanceof Command.Submit submit) {
                if (isNew(requested, scope)) {
                    new DeploymentQueue(scope).accept(request.deploymentOf(submit.change()), submit.plan());
                }
            } else if (requested.command() instanceof Command.Cancel cancel) {
                new DeploymentQueue(scope).cancel(cancel.deploymentId(), request.actor());
                Auditing.note(request, cancel, scope);
            } else {
                new Verdicts(scope, fleet).answer(request, requested.command());
            }
            Pass.now(scope, fleet);
        }

        void onReport(Report report, BiConsumer<EnvironmentScope, Fleet> ifChanged) {
            Observation.check(report);
            EnvironmentScope scope = scope(report.sender().environment());
            if (report.proxy() != null) {
                if (new Proxies(scope, fleet).take(report)) {
                    ifChanged.accept(scope, fleet);
                }
                return;
            }
            new Applier(scope).apply(report).ifPresent(observed -> {
                Owner owner = observed.instance().owner();
                String running = scope.header().deployments().active();
                if (observed.isNews()
                        && owner.role() != null
                        && running != null
                        && observed.instance().belongsTo(running)) {
                    new DeploymentLog(scope, running).tell(report);
                }
                if (observed.changedAnything()) {
                    ifChanged.accept(scope, fleet);
                }
            });
        }

        void onTimer(Timer timer) {
            work.delete(timer.key());
            EnvironmentScope scope = scope(timer.environment());
            switch (timer.kind()) {
                case PASS -> Pass.now(scope, fleet);
                case CHECK ->
                    Optional.ofNullable(scope.header().schedule().nextCheckAt())
                            .filter(due -> !due.isAfter(now))
                            .ifPresent(due -> {
                                scope.send(Message.Kind.ECHO, "", new Input.Echo(scope.name(), due));
                                scope.timers().set(now.plus(ECHO_AGAIN_AFTER), Timer.Kind.CHECK, "");
                            });
                case SESSION -> {
                    new Sessions(scope).expire(timer.id());
                    Pass.now(scope, fleet);
                }
                case VERDICT -> new Verdicts(scope, fleet).forget(timer.id());
                case PRUNE -> {
                    new History(scope).prune();
                    if (new DeletedEnvironment(scope).isAtRest()) {
                        Pass.now(scope, fleet);
                    }
                }
                case UNKNOWN -> throw new IllegalArgumentException("this release does not know that kind of timer");
            }
        }

        void onEcho(Input.Echo echo) {
            EnvironmentScope scope = scope(echo.environment());
            if (echo.due().equals(scope.header().schedule().nextCheckAt())) {
                new Applier(scope).apply(Timeouts.check(scope.environment(), echo.due(), fleet));
                new Proxies(scope, fleet).askAgain(echo.due());
                scope.updateSchedule(schedule -> schedule.withCheckedAt(now));
                scope.timers().moveCheck(null);
                Pass.now(scope, fleet);
            }
        }

        /** Each environment gets a pass of its own, which by then sees the new fleet. */
        void onFleetChange(FleetChange change) {
            Table.checkName(change.node());
            Optional<Node> facts = Optional.ofNullable(change.facts());
            facts.ifPresentOrElse(
                    node -> work.put(Fleet.NODES.key(change.node()), node),
                    () -> work.delete(Fleet.NODES.key(change.node())));
            if (change.abandon()
                    || !facts.map(Node::eligibility)
                            .equals(fleet.find(change.node()).map(Node::eligibility))) {
                Watchers.of(work, change.node()).stream()
                        .map(this::scope)
                        .filter(EnvironmentScope::exists)
                        .forEach(scope -> {
                            if (change.abandon()) {
                                // Not left to the pass, by which time a node with this ID may have joined.
                                var applier = new Applier(scope);
                                applier.apply(Abandonment.ofNode(scope.environment(), change.node()));
                                applier.sendAssignments();
                            }
                            scope.timers().passBy(now);
                        });
            }
            for (VolumeReport report : change.volumes()) {
                EnvironmentScope scope = scope(report.environment());
                if (new Applier(scope).apply(change.node(), report)) {
                    scope.timers().passBy(now);
                }
            }
        }

        /** Runs no pass, since that may be what threw. */
        void salvage(Input cause) {
            if (cause instanceof Input.Requested requested) {
                salvageRequest(requested);
            } else if (cause instanceof Input.Reported reported) {
                onReport(reported.report(), (scope, unused) -> rescue(scope, Rescue::finishDeletion));
            } else if (cause instanceof Input.Echo echo) {
                scope(echo.environment()).timers().moveCheck(now.plus(POSTPONEMENT));
            } else if (cause instanceof Input.TimerFired fired) {
                Timer timer = fired.timer();
                EnvironmentScope scope = scope(timer.environment());
                work.delete(timer.key());
                if (timer.kind() == Timer.Kind.PASS) {
                    scope.timers().movePass(now.plus(POSTPONEMENT));
                } else {
                    scope.timers().set(now.plus(POSTPONEMENT), timer.kind(), timer.id());
                }
                if (new Rescue(scope, new Applier(scope), fleet).finishDeletion()) {
                    rescue(scope, rescue -> {});
                }
            }
        }

        private void salvageRequest(Input.Requested requested) {
            Input.Envelope request = requested.envelope();
            EnvironmentScope scope = scopeOf(request);
            if (requested.command() instanceof Command.Cancel cancel) {
                rescue(scope, rescue -> rescue.cancel(cancel.deploymentId(), request.actor()));
                Auditing.note(request, cancel, scope);
            } else if (!(requested.command() instanceof Command.Submit submit)) {
                new Verdicts(scope, fleet).refuse(request, INTERNAL);
            } else if (isNew(requested, scope)) {
                Deployment deployment = request.deploymentOf(submit.change());
                if (submit.change() instanceof Change.Delete
                        && scope.header().deployments().lock() == null) {
                    rescue(scope, rescue -> {
                        rescue.delete(deployment);
                        rescue.finishDeletion();
                    });
                } else {
                    new DeploymentQueue(scope).reject(DeploymentLog.create(scope, deployment), INTERNAL);
                    scope.timers().passBy(now);
                }
            }
        }

        /** A pass is tried afterwards, since the cause may be gone. */
        private void rescue(EnvironmentScope scope, Consumer<Rescue> step) {
            if (scope.exists()) {
                var applier = new Applier(scope);
                step.accept(new Rescue(scope, applier, fleet));
                applier.sendAssignments();
                new EnvironmentSnapshots(scope, fleet).publishBare();
                scope.timers().passBy(now);
            }
        }

        /** The first record with an ID counts. Gateways learn from the offset that it has been reached. */
        private static boolean isNew(Input.Requested requested, EnvironmentScope scope) {
            scope.create();
            scope.updateQueue(queue -> queue.withRequestOffset(requested.offset()));
            return scope.deployment(requested.envelope().id()).isEmpty();
        }

        private EnvironmentScope scopeOf(Input.Envelope request) {
            Table.checkName(request.environment());
            Table.checkName(request.id());
            return scope(request.environment());
        }

        private EnvironmentScope scope(String environment) {
            return new EnvironmentScope(environment, work, limits, now);
        }
    }
}
