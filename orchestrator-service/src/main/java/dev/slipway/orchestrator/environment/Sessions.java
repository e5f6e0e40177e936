package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.state.Table.StoreKey;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.OpenSession;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredSession;
import dev.slipway.schemas.store.TimerKind;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.View;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** An environment's drafts. They change {@code dirty} and {@code openSessions}, and never its status. */
final class Sessions {

    private final Environment environment;

    Sessions(Environment environment) {
        this.environment = environment;
    }

    void open(Request request) throws Refused {
        int limit = environment.limits().openSessions();
        if (environment.stored().getOpenSessions().size() >= limit) {
            throw new Refused(
                    RefusalKind.TOO_MANY,
                    "An environment takes " + limit + " open sessions, and this one has that many. Discard one first.");
        }
        if (find(request.getId()).isPresent()) {
            return;
        }
        Blueprint base = environment.current();
        SessionView view = SessionView.newBuilder()
                .setId(request.getId())
                .setBaseVersion(environment.stored().getVersion())
                .setOwner(request.getActor())
                .setPlan(base.getPlan())
                .setCreatedAt(environment.now())
                .build();
        touch(new StoredSession(view, base), SessionState.OPENED);
        environment.setTimer(expiryOf(view), TimerKind.SESSION, view.getId());
    }

    void edit(Request request) throws Refused {
        StoredSession session = editable(Objects.requireNonNull(request.getSessionId()));
        Map<String, Workload> workloads = Plans.byName(session.getView().getPlan());
        switch (request.getKind()) {
            case PUT_PLAN -> workloads = Plans.byName(Objects.requireNonNull(request.getPlan()));
            case PUT_WORKLOAD -> {
                Workload workload = Objects.requireNonNull(request.getWorkload());
                workloads.put(workload.getName(), workload);
            }
            default -> {
                if (workloads.remove(request.getWorkloadName()) == null) {
                    throw new Refused(
                            RefusalKind.NOT_FOUND,
                            "The session has no workload named " + request.getWorkloadName() + ".");
                }
            }
        }
        Plan draft = Plans.of(workloads.values());
        Targets.checkSize(draft, environment.limits());
        session.getView().setPlan(draft);
        touch(session, session.getView().getState());
    }

    void discard(String id) throws Refused {
        if (existing(id).getView().getState() != SessionState.DISCARDED) {
            touch(editable(id), SessionState.DISCARDED);
        }
    }

    /** Locks the draft until its deployment has ended, and returns it. */
    Plan beginDeploying(String id, String deploymentId) throws Refused {
        StoredSession session = editable(id);
        session.getView().setLastDeploymentId(deploymentId);
        touch(session, SessionState.DEPLOYING);
        return session.getView().getPlan();
    }

    /** The plan that deploying the session now would bring. */
    Plan merged(String id) throws Refused {
        StoredSession session = existing(id);
        SessionView view = session.getView();
        if (!isOpen(view)) {
            throw notEditable(view);
        }
        Merge merge = merge(session);
        if (!merge.conflicts().isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Since version " + view.getBaseVersion() + ", both this session and the environment have changed "
                            + String.join(", ", merge.conflicts()) + ".",
                    merge.conflicts());
        }
        return merge.plan();
    }

    void deploymentEnded(Deployment deployment) {
        SessionState state = switch (deployment.status().getState()) {
            case SUCCEEDED -> SessionState.DEPLOYED;
            case FAILED -> SessionState.DEPLOY_FAILURE;
            default -> SessionState.OPENED;
        };
        Optional.ofNullable(deployment.status().getSessionId())
                .flatMap(this::find)
                .filter(session -> deployment.id().equals(session.getView().getLastDeploymentId()))
                .ifPresent(session -> touch(session, state));
    }

    /** A new version can settle a draft's changes, or conflict with them. */
    void environmentMoved() {
        for (StoredSession session : open()) {
            Merge merge = merge(session);
            if (merge.dirty() != session.getView().getDirty()
                    || !merge.conflicts().equals(session.getView().getConflicts())) {
                save(session);
            }
        }
    }

    void discardIdleOnes() {
        open().stream()
                .filter(session -> session.getView().getState() != SessionState.DEPLOYING)
                .forEach(session -> touch(session, SessionState.DISCARDED));
    }

    /** An open session that has been idle for too long is discarded, and a closed one is forgotten as long after. */
    void expire(String id) {
        find(id).ifPresent(session -> {
            SessionView view = session.getView();
            if (!expiryOf(view).isAfter(environment.now())) {
                if (!isOpen(view)) {
                    environment.ledger().delete(key(id));
                    environment.outbox().erase(ViewKey.session(environment.name(), id));
                    return;
                }
                touch(
                        session,
                        view.getState() == SessionState.DEPLOYING ? SessionState.DEPLOYING : SessionState.DISCARDED);
            }
            environment.setTimer(expiryOf(view), TimerKind.SESSION, id);
        });
    }

    private void touch(StoredSession session, SessionState state) {
        session.getView().setState(state);
        session.getView().setUpdatedAt(environment.now());
        save(session);
    }

    private void save(StoredSession session) {
        SessionView view = session.getView();
        Merge merge = isOpen(view) ? merge(session) : new Merge(view.getPlan(), false, List.of());
        view.setDirty(merge.dirty());
        view.setConflicts(merge.conflicts());
        environment.ledger().put(key(view.getId()), session);
        environment
                .outbox()
                .show(
                        ViewKey.session(environment.name(), view.getId()),
                        View.newBuilder().setSession(view));

        List<OpenSession> listed = new ArrayList<>(environment.stored().getOpenSessions());
        int index = listed.stream().map(OpenSession::getId).toList().indexOf(view.getId());
        if (index >= 0) {
            listed.remove(index);
        }
        if (isOpen(view)) {
            listed.add(
                    index >= 0 ? index : listed.size(),
                    new OpenSession(view.getId(), view.getOwner(), view.getDirty()));
        }
        environment.stored().setOpenSessions(listed);
    }

    private Merge merge(StoredSession session) {
        return Merge.of(session.getBase(), session.getView().getPlan(), environment.current());
    }

    private StoredSession editable(String id) throws Refused {
        StoredSession session = existing(id);
        if (!isOpen(session.getView()) || session.getView().getState() == SessionState.DEPLOYING) {
            throw notEditable(session.getView());
        }
        return session;
    }

    private static Refused notEditable(SessionView view) {
        return new Refused(
                RefusalKind.CONFLICT,
                "Expected the session to be OPENED or DEPLOY_FAILURE, and it is " + view.getState() + ".");
    }

    private StoredSession existing(String id) throws Refused {
        return find(id).orElseThrow(
                        () -> new Refused(RefusalKind.NOT_FOUND, "The environment has no session " + id + "."));
    }

    private List<StoredSession> open() {
        return environment.stored().getOpenSessions().stream()
                .map(listed -> find(listed.getId()).orElseThrow())
                .toList();
    }

    private Optional<StoredSession> find(String id) {
        return environment.ledger().read(key(id));
    }

    private StoreKey<StoredSession> key(String id) {
        return Tables.SESSIONS.key(environment.name(), id);
    }

    private Instant expiryOf(SessionView view) {
        return view.getUpdatedAt().plus(environment.limits().sessionIdle());
    }

    private static boolean isOpen(SessionView view) {
        return view.getState() != SessionState.DEPLOYED && view.getState() != SessionState.DISCARDED;
    }
}
