package dev.slipway.orchestrator.session;

import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.session.Session.State;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.OpenSession;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An environment's drafts. They change {@code dirty} and {@code openSessions}, and never its status. */
public record Sessions(EnvironmentScope scope) {

    public void open(String id, String owner) throws Refused {
        int limit = scope.limits().openSessions();
        if (!scope.exists()) {
            throw new Refused(RefusalKind.NOT_FOUND, "There is no environment " + scope.name() + ".");
        } else if (scope.header().openSessions().size() >= limit) {
            throw new Refused(
                    RefusalKind.TOO_MANY,
                    "An environment takes " + limit + " open sessions, and this one has that many. Discard one first.");
        } else if (find(id).isEmpty()) {
            Blueprint base = scope.current();
            var view = new Session.View(
                    id,
                    State.OPENED,
                    scope.header().release().version(),
                    owner,
                    false,
                    base.plan(),
                    List.of(),
                    null,
                    scope.now(),
                    scope.now());
            save(new Session(view, base));
            scope.timers().set(expiryOf(view), Timer.Kind.SESSION, id);
        }
    }

    public void putPlan(String id, Plan draft) throws Refused {
        Session session = editable(id);
        scope.limits().checkSize(draft, scope.work());
        touch(session.with(view -> view.withPlan(draft)), session.view().state());
    }

    public void putWorkload(String id, Workload workload) throws Refused {
        Map<String, Workload> workloads = editable(id).view().plan().byName();
        workloads.put(workload.name(), workload);
        putPlan(id, Plan.of(workloads.values()));
    }

    public void removeWorkload(String id, String name) throws Refused {
        Map<String, Workload> workloads = editable(id).view().plan().byName();
        if (workloads.remove(name) == null) {
            throw new Refused(RefusalKind.NOT_FOUND, "The session has no workload named " + name + ".");
        }
        putPlan(id, Plan.of(workloads.values()));
    }

    public void discard(String id) throws Refused {
        if (existing(id).view().state() != State.DISCARDED) {
            touch(editable(id), State.DISCARDED);
        }
    }

    /** Locks the draft until its deployment has ended, and returns it. */
    public Plan beginDeploying(String id, String deploymentId) throws Refused {
        Session session = editable(id);
        touch(session.with(view -> view.withLastDeploymentId(deploymentId)), State.DEPLOYING);
        return session.view().plan();
    }

    /** The plan that deploying the session now would bring. */
    public Plan merged(String id) throws Refused {
        Session session = existing(id);
        if (!session.view().isOpen()) {
            throw notEditable(session.view());
        }
        Merge merge = merge(session);
        if (!merge.conflicts().isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Since version " + session.view().baseVersion()
                            + ", both this session and the environment have changed "
                            + String.join(", ", merge.conflicts()) + ".",
                    merge.conflicts());
        }
        return merge.plan();
    }

    public void deploymentEnded(Deployment deployment) {
        State state = switch (deployment.status().timeline().state()) {
            case SUCCEEDED -> State.DEPLOYED;
            case FAILED -> State.DEPLOY_FAILURE;
            default -> State.OPENED;
        };
        Optional.ofNullable(deployment.status().origin().sessionId())
                .flatMap(this::find)
                .filter(session -> deployment.id().equals(session.view().lastDeploymentId()))
                .ifPresent(session -> touch(session, state));
    }

    /** A new version can settle a draft's changes, or conflict with them. */
    public void environmentMoved() {
        for (Session session : allOpen()) {
            Merge merge = merge(session);
            if (merge.dirty() != session.view().dirty()
                    || !merge.conflicts().equals(session.view().conflicts())) {
                save(session);
            }
        }
    }

    public void discardIdleOnes() {
        allOpen().stream()
                .filter(session -> session.view().state() != State.DEPLOYING)
                .forEach(session -> touch(session, State.DISCARDED));
    }

    /** An open session that has been idle for too long is discarded, and a closed one is forgotten as long after. */
    public void expire(String id) {
        find(id).filter(session -> !expiryOf(session.view()).isAfter(scope.now()))
                .ifPresent(session -> {
                    if (session.view().isOpen()) {
                        touch(session, session.view().state() == State.DEPLOYING ? State.DEPLOYING : State.DISCARDED);
                    } else {
                        scope.work().delete(key(id));
                        scope.send(Message.Kind.SESSION, id, null);
                    }
                });
        find(id).ifPresent(session -> scope.timers().set(expiryOf(session.view()), Timer.Kind.SESSION, id));
    }

    private void touch(Session session, State state) {
        save(session.with(view -> view.withState(state).withUpdatedAt(scope.now())));
    }

    private void save(Session session) {
        Merge merge = session.view().isOpen()
                ? merge(session)
                : new Merge(session.view().plan(), false, List.of());
        Session.View view = session.view().withDirty(merge.dirty()).withConflicts(merge.conflicts());
        scope.work().put(key(view.id()), new Session(view, session.base()));
        scope.send(Message.Kind.SESSION, view.id(), view);

        Map<String, OpenSession> listed = new LinkedHashMap<>();
        scope.header().openSessions().forEach(open -> listed.put(open.id(), open));
        listed.compute(
                view.id(), (id, before) -> view.isOpen() ? new OpenSession(id, view.owner(), view.dirty()) : null);
        scope.update(header -> header.withOpenSessions(List.copyOf(listed.values())));
    }

    private Merge merge(Session session) {
        return Merge.of(session.base(), session.view().plan(), scope.current());
    }

    private Session editable(String id) throws Refused {
        Session session = existing(id);
        if (!session.view().isOpen() || session.view().state() == State.DEPLOYING) {
            throw notEditable(session.view());
        }
        return session;
    }

    private static Refused notEditable(Session.View view) {
        return new Refused(
                RefusalKind.CONFLICT,
                "Expected the session to be OPENED or DEPLOY_FAILURE, and it is " + view.state() + ".");
    }

    private Session existing(String id) throws Refused {
        return find(id).orElseThrow(
                        () -> new Refused(RefusalKind.NOT_FOUND, "The environment has no session " + id + "."));
    }

    private List<Session> allOpen() {
        return scope.header().openSessions().stream()
                .map(listed -> find(listed.id()).orElseThrow())
                .toList();
    }

    private Optional<Session> find(String id) {
        return scope.work().get(key(id));
    }

    private Key<Session> key(String id) {
        return Session.TABLE.key(scope.name(), id);
    }

    private Instant expiryOf(Session.View view) {
        return view.updatedAt().plus(scope.limits().sessionIdle());
    }
}
