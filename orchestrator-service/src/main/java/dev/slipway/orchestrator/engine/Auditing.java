package dev.slipway.orchestrator.engine;

import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.history.Audit;
import org.jspecify.annotations.Nullable;

/** What the audit trail says of each command that makes no deployment. */
final class Auditing {

    private record Deed(
            String action,
            @Nullable String target,
            @Nullable String detail) {

        Deed(String action, @Nullable String target) {
            this(action, target, null);
        }
    }

    private Auditing() {}

    /** For one that has been carried out. */
    static void note(Input.Envelope request, Command command, EnvironmentScope scope) {
        Deed deed = deedOf(command, request.id());
        if (deed != null) {
            new Audit(scope).note(request.id(), request.actor(), deed.action, deed.target, deed.detail);
        }
    }

    /** Null for a dry run, and for a reseal, whose key rotation the gateway has noted. */
    private static @Nullable Deed deedOf(Command command, String id) {
        if (command instanceof Command.Cancel cancel) {
            return new Deed("deployment.cancel", cancel.deploymentId());
        } else if (command instanceof Command.Approve approve) {
            return new Deed("deployment.approve", approve.deploymentId(), "checkpoint " + approve.checkpoint());
        } else if (command instanceof Command.CreateEnvironment) {
            return new Deed("environment.create", null);
        } else if (command instanceof Command.Lock lock) {
            return new Deed("environment.lock", null, lock.message());
        } else if (command instanceof Command.Unlock) {
            return new Deed("environment.unlock", null);
        } else if (command instanceof Command.Resume) {
            return new Deed("environment.resume", null);
        } else if (command instanceof Command.PutSecret put) {
            return new Deed("secret.set", put.secretName());
        } else if (command instanceof Command.RemoveSecret remove) {
            return new Deed("secret.remove", remove.secretName());
        } else if (command instanceof Command.AbandonVolume volume) {
            return new Deed(
                    "volume.abandon", volume.workloadName() + "/" + volume.replica() + "/" + volume.volumeName());
        } else if (command instanceof Command.StartRun run) {
            return new Deed("run.start", id, run.workloadName());
        } else if (command instanceof Command.CancelRun cancel) {
            return new Deed("run.cancel", cancel.runId());
        } else if (command instanceof Command.Call call) {
            String[] words = call.message().split(" ", 2);
            return new Deed("instance." + words[0], call.workloadName(), words.length > 1 ? words[1] : null);
        }
        return inASession(command, id);
    }

    private static @Nullable Deed inASession(Command command, String id) {
        if (command instanceof Command.OpenSession) {
            return new Deed("session.open", id);
        } else if (command instanceof Command.PutPlan put) {
            return new Deed("session.edit", put.sessionId(), "the whole plan");
        } else if (command instanceof Command.PutWorkload put) {
            return new Deed("session.edit", put.sessionId(), put.workload().name());
        } else if (command instanceof Command.RemoveWorkload remove) {
            return new Deed("session.edit", remove.sessionId(), "removes " + remove.workloadName());
        }
        return command instanceof Command.DiscardSession discard
                ? new Deed("session.discard", discard.sessionId())
                : null;
    }
}
