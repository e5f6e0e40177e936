package dev.slipway.gateway;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.Capacity;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.SessionState;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What an orchestrator would write for one environment. */
record Views(String environment) {

    /** A null view is a tombstone. */
    record Keyed(ViewKey key, View view) {}

    Keyed environment(Consumer<EnvironmentView> change) {
        EnvironmentStatus status = EnvironmentStatus.newBuilder()
                .setName(environment)
                .setStatus(EnvironmentState.DEPLOYED)
                .setHealth(Health.HEALTHY)
                .setVersion(1)
                .build();
        EnvironmentView view =
                EnvironmentView.newBuilder().setStatus(status).setDeployed(true).build();
        change.accept(view);
        return new Keyed(
                ViewKey.environment(environment),
                of(ViewKind.ENVIRONMENT).setEnvironment(view).build());
    }

    Keyed deployed() {
        return environment(view -> {});
    }

    Keyed deployment(String id, DeploymentState state, long revision) {
        return deployment(id, state, revision, view -> {});
    }

    Keyed deployment(String id, DeploymentState state, long revision, Consumer<DeploymentView> change) {
        DeploymentStatus status = DeploymentStatus.newBuilder()
                .setId(id)
                .setEnvironment(environment)
                .setKind(DeploymentKind.DEPLOY)
                .setState(state)
                .setRevision(revision)
                .build();
        var view = new DeploymentView(status, null, false);
        change.accept(view);
        return new Keyed(
                ViewKey.deployment(environment, id),
                of(ViewKind.DEPLOYMENT).setDeployment(view).build());
    }

    Keyed rejected(Request request, boolean queueWasFull) {
        return deployment(request.getId(), DeploymentState.REJECTED, 1, view -> {
            view.setFingerprint(request.getFingerprint());
            view.setQueueWasFull(queueWasFull);
        });
    }

    Keyed pruned(String id) {
        return new Keyed(ViewKey.deployment(environment, id), null);
    }

    Keyed changes(String key, ChangesView changes) {
        return new Keyed(
                new ViewKey(ViewKind.CHANGES, environment, key),
                of(ViewKind.CHANGES).setChanges(changes).build());
    }

    Keyed event(String id, long sequence, String message) {
        EventView event = EventView.newBuilder()
                .setDeploymentId(id)
                .setSequence(sequence)
                .setStage(Stage.DOWNLOADING)
                .setMessage(message)
                .build();
        return new Keyed(
                ViewKey.event(environment, id, sequence),
                of(ViewKind.EVENT).setEvent(event).build());
    }

    Keyed version(long number, Workload workload) {
        VersionView version = VersionView.newBuilder()
                .setVersion(number)
                .setPlan(new Plan(List.of(workload), null))
                .build();
        return new Keyed(
                ViewKey.version(environment, number),
                of(ViewKind.VERSION).setVersion(version).build());
    }

    Keyed session(String id, Consumer<SessionView> change) {
        SessionView session = SessionView.newBuilder()
                .setId(id)
                .setState(SessionState.OPENED)
                .setOwner("admin")
                .setPlan(new Plan(List.of(web()), null))
                .build();
        change.accept(session);
        return new Keyed(
                ViewKey.session(environment, id),
                of(ViewKind.SESSION).setSession(session).build());
    }

    Keyed verdict(Request request, Consumer<Verdict> change) {
        Verdict verdict = Verdict.newBuilder()
                .setRequestId(request.getId())
                .setFingerprint(request.getFingerprint())
                .build();
        change.accept(verdict);
        return new Keyed(
                ViewKey.verdict(environment, request.getId()),
                of(ViewKind.VERDICT).setVerdict(verdict).build());
    }

    static Workload web() {
        return Workload.newBuilder()
                .setName("web")
                .setCommand(List.of("serve"))
                .setEnv(Map.of("PASSWORD", "hunter2"))
                .build();
    }

    static InstanceStatus.Builder instance(String workload, int replica) {
        return InstanceStatus.newBuilder()
                .setWorkload(workload)
                .setReplica(replica)
                .setNode("edge-1")
                .setStage(Stage.RUNNING);
    }

    static NodeStatus node(String id, NodeState state) {
        return NodeStatus.newBuilder()
                .setId(id)
                .setState(state)
                .setLabels(Map.of("region", "eu"))
                .setTypes(List.of("process"))
                .setUnavailableTypes(Map.of("vm", "install qemu-system-x86"))
                .setCapacity(new Capacity(2.0, 1L << 30))
                .setStaleAt(Instant.now().plusSeconds(86_400))
                .build();
    }

    private static View.Builder of(ViewKind kind) {
        return View.newBuilder().setKind(kind);
    }
}
