package dev.slipway.orchestrator.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.orchestrator.artifact.Holds;
import dev.slipway.orchestrator.deployment.Checkpoints;
import dev.slipway.orchestrator.deployment.DeploymentQueue;
import dev.slipway.orchestrator.deployment.Locks;
import dev.slipway.orchestrator.deployment.Preview;
import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.history.DeletedEnvironment;
import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.reconcile.Calls;
import dev.slipway.orchestrator.run.RunLog;
import dev.slipway.orchestrator.run.Runs;
import dev.slipway.orchestrator.secret.Secrets;
import dev.slipway.orchestrator.session.Sessions;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Name;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.Refusal;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.RunStatus;
import dev.slipway.orchestrator.volume.Abandonment;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Carries out the commands that make no deployment, and answers each of them once. */
public record Verdicts(EnvironmentScope scope, Fleet fleet) {

    /** Environment, request ID: requests that have had their verdict. */
    public static final Table<Name> ANSWERED = new Table<>("answered", Name.class);

    void answer(Input.Envelope request, Command command) {
        if (scope.work().get(ANSWERED.key(scope.name(), request.id())).isEmpty()) {
            try {
                give(carryOut(request, command));
                Auditing.note(request, command, scope);
            } catch (Refused refused) {
                refuse(request, refused.refusal());
            }
        }
    }

    void refuse(Input.Envelope request, Refusal refusal) {
        give(Verdict.done(request).withRefusal(refusal));
    }

    void forget(String requestId) {
        scope.work().delete(ANSWERED.key(scope.name(), requestId));
        scope.send(Message.Kind.VERDICT, requestId, null);
    }

    private Verdict carryOut(Input.Envelope request, Command command) throws Refused {
        Verdict done = Verdict.done(request);
        var sessions = new Sessions(scope);
        var secrets = new Secrets(scope);
        if (command instanceof Command.DryRun dryRun) {
            return done.withPreview(Preview.of(dryRun.change(), dryRun.plan(), scope, fleet));
        } else if (command instanceof Command.CreateEnvironment) {
            boolean created = !scope.exists();
            scope.create();
            return done.withCreated(created);
        } else if (command instanceof Command.PutSecret put) {
            scope.create();
            new DeletedEnvironment(scope).secretWasSet();
            return done.withCreated(secrets.put(put.secretName(), put.sealedSecret(), request.actor()));
        } else if (command instanceof Command.Resume) {
            return done.withDeploymentIds(resume(request));
        } else if (command instanceof Command.Approve approve) {
            Checkpoints.approve(scope, approve.deploymentId(), approve.checkpoint(), request.actor());
        } else if (command instanceof Command.Lock lock) {
            new Locks(scope).lock(request.actor(), lock.message());
        } else if (command instanceof Command.StartRun run) {
            new Runs(scope, fleet)
                    .accept(
                            new RunStatus.Origin(
                                    request.id(),
                                    scope.name(),
                                    run.workloadName(),
                                    request.actor(),
                                    request.createdAt(),
                                    null),
                            run.command(),
                            run.timeout());
        } else if (command instanceof Command.CancelRun cancel) {
            new RunLog(scope).cancel(cancel.runId(), request.actor());
        } else if (command instanceof Command.Call call) {
            new Applier(scope).apply(List.of(Calls.open(call.generation(), call.ticket(), scope.environment())));
        } else if (command instanceof Command.Unlock) {
            new Locks(scope).unlock();
        } else if (command instanceof Command.RemoveSecret remove) {
            secrets.remove(remove.secretName());
        } else if (command instanceof Command.ResealSecret reseal) {
            secrets.reseal(reseal.secretName(), reseal.version(), reseal.sealedSecret());
        } else if (command instanceof Command.AbandonVolume volume) {
            new Applier(scope)
                    .apply(Abandonment.ofVolume(scope, volume.workloadName(), volume.replica(), volume.volumeName()));
        } else if (command instanceof Command.OpenSession) {
            sessions.open(request.id(), request.actor());
        } else if (command instanceof Command.PutPlan put) {
            sessions.putPlan(put.sessionId(), put.plan());
        } else if (command instanceof Command.PutWorkload put) {
            sessions.putWorkload(put.sessionId(), put.workload());
        } else if (command instanceof Command.RemoveWorkload remove) {
            sessions.removeWorkload(remove.sessionId(), remove.workloadName());
        } else if (command instanceof Command.DiscardSession discard) {
            sessions.discard(discard.sessionId());
        } else {
            throw new IllegalArgumentException(
                    command instanceof Command.Unreadable unreadable
                            ? unreadable.why()
                            : "a command that gets no verdict");
        }
        return done;
    }

    /** Each held build gets a deployment that no gateway has asked for, so its ID is made from this request's. */
    private List<String> resume(Input.Envelope request) {
        List<String> ids = new ArrayList<>();
        for (Announcement held : new Holds(scope).liftAll()) {
            String id = UUID.nameUUIDFromBytes((request.id() + "/" + held.name()).getBytes(UTF_8))
                    .toString();
            var envelope = new Input.Envelope(
                    id,
                    scope.name(),
                    request.actor(),
                    request.createdAt(),
                    request.message(),
                    null,
                    request.traceParent());
            new DeploymentQueue(scope).accept(envelope.deploymentOf(new Change.Announce(held)), null);
            ids.add(id);
        }
        return ids;
    }

    private void give(Verdict verdict) {
        scope.send(Message.Kind.VERDICT, verdict.requestId(), verdict);
        scope.work().put(ANSWERED.key(scope.name(), verdict.requestId()), new Name(verdict.requestId()));
        scope.timers().set(scope.now().plus(History.KEPT_AT_LEAST), Timer.Kind.VERDICT, verdict.requestId());
    }
}
